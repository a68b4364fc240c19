"""Definition files, and `--agent cli:NAME`."""

import pickle
import sys

import pytest

from stripe_gym.cli.agents import load_agent
from stripe_gym.coding_agents import definition
from stripe_gym.errors import SetupError

LOCAL = {"base_url": "http://127.0.0.1:9/v1"}
SOUND = "apis = ['chat']\nscript = 'true'\n"


@pytest.mark.parametrize(
    ("name", "model", "provider", "api"),
    [
        ("claude-code", "qwen", "anthropic", None),
        ("codex", "claude-x", "openai", "responses"),
        ("mini-swe-agent", "qwen", "openai", None),
        ("mini-swe-agent", "claude-x", "anthropic", None),
    ],
)
def test_the_api_is_one_that_the_program_speaks(name, model, provider, api):
    agent = pickle.loads(pickle.dumps(load_agent(f"cli:{name}", model=model, **LOCAL)))
    assert agent.name == f"cli:{name}/{model}"
    assert (agent.settings["provider"], agent.settings.get("api")) == (provider, api)


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("cli:codex", {}, "needs --model"),
        ("cli:nobody", {"model": "m"}, "claude-code, codex, goose, mini-swe-agent"),
        ("cli:codex", {"model": "m", "api": "chat"}, "does not speak chat"),
        ("cli:codex", {"model": "m", "shorten_history": True}, "shortens its history itself"),
        ("cli:codex", {"model": "m", "time_limit": 0}, "time_limit"),
        ("cli:codex", {"model": "m", "token_limit": -1}, "token_limit"),
        ("cli:missing.toml", {"model": "m"}, "No such file"),
        ("some-model", {"time_limit": 5}, "Only a coding agent.*--time-limit"),
    ],
)
def test_bad_options_are_refused(name, options, said):
    with pytest.raises(ValueError, match=said):
        load_agent(name, **options, **LOCAL)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("apis = ['chat']", "no script"),
        ("script = 'true'\napis = ['gemini']", "apis must list"),
        (SOUND + "npm = ['left-pad']", "exact pins"),
        (SOUND + "pip = 'rich==14.0.0'", "pip must be a list"),
        (SOUND + "command = 'x'", "unknown key 'command'"),
        (SOUND + "headers = ['X-Api-Key']", "the proxy decides"),
        (SOUND + "executable = 'true'\npip = ['rich==14.0.0']", "not both"),
        ("script = ", "Invalid value"),
    ],
)
def test_a_bad_definition_is_refused(tmp_path, text, said):
    (file := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=said):
        definition.load(file)


def test_goose_says_that_it_has_not_been_run_and_a_run_knows_its_build(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="goose, is not installed"):
        load_agent("cli:goose", model="m", **LOCAL)
    digests = set()
    for build in ("one", "another"):
        (tmp_path / "goose").write_text(build)
        (tmp_path / "goose").chmod(0o755)
        digests.add(load_agent("cli:goose", model="m", **LOCAL).settings["definition"])
    assert len(digests) == 2
    assert "has not been run" in caplog.text


def test_a_users_own_module_may_still_be_called_cli(tmp_path, monkeypatch):
    (tmp_path / "cli.py").write_text("def mine(env): ...")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert load_agent("cli:mine").name == "cli:mine"
    finally:
        del sys.modules["cli"]
