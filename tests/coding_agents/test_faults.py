"""Only what the agent brought about is graded."""

import json
import socket
from pathlib import Path

import pytest
from scripted_model import KEY, as_stream, chat

from stripe_gym.coding_agents import CodingAgent, player
from stripe_gym.errors import SetupError
from stripe_gym.runs.folder import RunFolder

EARN = "printf 1 >answer; tool deploy"
FULL = 400, "This model's maximum context length is 8192 tokens."


def after_the_first_call(fault):
    return lambda body: "call_0" in json.dumps(body) and fault


def test_an_outage_is_waited_out_and_the_program_never_sees_it(run):
    broken_off = 200, as_stream(chat(None)[1][:2])
    faults = [None, (503, "Overloaded."), broken_off]
    run.model.fault = lambda body: faults and faults.pop(0)
    result = run(EARN)
    assert (result["score"], result["turns"]) == (pytest.approx(1 / 3), 2)
    assert len(run.model.requests) == 4


def test_a_server_that_stays_down_gives_no_score(run):
    run.model.fault = after_the_first_call((503, "Overloaded."))
    result = run(EARN)
    assert (result["outcome"], result["score"]) == ("infra_error", None)
    assert "Overloaded." in result["error"]
    assert run.trajectory["extra"]["return"] == 0


@pytest.mark.parametrize(
    ("fault", "ending"),
    [
        (FULL, "full_context"),
        ((400, "This conversation is malformed."), "rejected"),
        ((400, "There is no tool insufficient_quota."), "rejected"),
        ((500, "The template failed."), "rejected"),
        ((400, '{"error": {"code": "cyber_policy"}}'), "refusal"),
    ],
)
def test_a_conversation_that_a_working_server_refuses_is_graded(run, fault, ending):
    run.model.fault = after_the_first_call(fault)
    result = run(EARN)
    assert (result["end_reason"], result["score"]) == (ending, pytest.approx(1 / 3))


def test_a_server_that_comes_to_refuse_everything_stops_the_run(run):
    run.model.fault = lambda body: len(run.model.requests) > 1 and (404, "No such model.")
    with pytest.raises(SetupError, match="No such model"):
        run(EARN)


def test_a_server_with_a_lower_limit_for_replies_is_asked_without_ours(run):
    run.model.fault = lambda body: "max_tokens" in body and (400, "max_tokens is too large.")
    assert run(EARN)["score"] == pytest.approx(1 / 3)
    assert len(run.model.requests) == 3


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ((401, f"Incorrect API key provided: {KEY}."), "Check OPENAI_API_KEY"),
        ((429, "insufficient_quota"), "limit of credit"),
        ((400, "Unknown parameter."), "does not serve some-model"),
        ((200, "<html>"), "not a model's reply"),
        (FULL, "first prompt does not fit"),
    ],
)
def test_a_server_that_never_serves_the_program_stops_the_run(run, fault, said):
    run.model.fault = lambda body: fault
    with pytest.raises(SetupError, match=said) as raised:
        run(EARN)
    assert KEY not in str(raised.value)
    assert RunFolder(run.folder / "run").results() == []


def test_an_address_where_nothing_listens_stops_the_run(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        agent = run.agent(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(SetupError, match="No server answers"):
            run(EARN, agent=agent)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("no-such-program", "status 127(.|\n)*no-such-program: command not found"),
        ("echo Please log in.", "status 0(.|\n)*Please log in"),
        ("sleep 1000", "ran for 2 s"),
    ],
)
def test_a_program_that_never_starts_stops_the_run(run, script, said, monkeypatch):
    monkeypatch.setattr(player, "START_SECONDS", 2 if "sleep" in script else 300)
    with pytest.raises(SetupError, match=said):
        run(agent=run.agent(script))


def test_a_program_that_fails_before_its_model_has_acted_gives_no_score(run):
    script = "curl -s -d {} $AGENT_MODEL_URL/v1/chat/completions; echo Cannot read it.; exit 1"
    result = run(agent=run.agent(script))
    assert result["score"] is None and "Cannot read it." in result["error"]


def test_a_side_request_that_is_served_does_not_hide_that_the_main_one_never_was(run):
    run.model.fault = lambda body: "tools" in body and (400, "Tools are not supported.")
    ask = "curl -s $AGENT_MODEL_URL/v1/chat/completions -d"
    with pytest.raises(SetupError, match="Tools are not supported"):
        run(agent=run.agent(f"{ask} '{{\"tools\": [{{}}]}}'; {ask} {{}}"))


def test_a_model_that_only_talks_scores_zero(run):
    assert (run()["score"], run.result["end_reason"]) == (0, "submitted")


def test_a_program_that_should_have_the_envs_tools_and_has_not_stops_the_run(run):
    file = run.folder / "deaf.toml"
    file.write_text("mcp = true\n" + Path(__file__).with_name("small_agent.toml").read_text())
    with pytest.raises(SetupError, match="did not connect"):
        run("ls", agent=CodingAgent(file, "some-model", base_url=f"{run.model.root}/v1"))
