import hashlib
import json
import pickle
import socket
import threading

import pytest

from stripe_gym.baselines import LLM, oracle
from stripe_gym.baselines.apis import DEFAULT_URLS, PROVIDERS
from stripe_gym.errors import SetupError
from stripe_gym.wrappers.conversation import MAX_REMINDERS, REMINDER, SYSTEM_PROMPT
from stripe_gym.wrappers.examples import as_examples

SUBMIT = ("submit", {"works": True})
chat_only = pytest.mark.parametrize("server", ["chat"], indirect=True)


def bash(command):
    return "bash", {"command": command}


def play(server, *script, **settings):
    server.script = list(script)
    done = server.evaluate(server.model(**settings))
    return done.results[0], done.trajectories[0]


def shown(trajectory):
    steps = [step for step in trajectory["steps"] if "observation" in step]
    return [each["content"].strip() for step in steps for each in step["observation"]["results"]]


def test_parallel_calls_run_in_order_and_tokens_add_up(server):
    first = server.says(bash("echo 1 > a; echo one"), bash("cat a"), text="Hi.", thought="Hm.")
    result, trajectory = play(server, first, server.says(SUBMIT, bash("echo late")))
    assert shown(trajectory) == ["one", "1", "Submitted."]
    assert (result["steps"], result["turns"], result["claim"]) == (3, 2, "works")
    assert (result["prompt_tokens"], result["completion_tokens"]) == (200, 14)
    turn = trajectory["steps"][2]
    assert (turn["message"], turn["reasoning_content"]) == ("Hi.", "Hm.")
    assert turn["metrics"]["cached_tokens"] == 60
    if server.api == "responses":
        assert server.requests[1]["input"][1:5] == first[1]["output"]
    elif server.api == "chat":
        assert server.requests[1]["messages"][2]["reasoning_content"] == "Hm."
    else:
        assert server.requests[1]["messages"][1]["content"] == first[1]["content"]


@chat_only
def test_a_model_that_copies_the_oracle_keeps_its_score_when_its_context_fills(server):
    steps = server.evaluate(oracle).trajectories[0]["steps"]
    calls = [call for step in steps for call in step.get("tool_calls", ())][:-1]
    work = server.says(*[(call["function_name"], call["arguments"]) for call in calls])
    result, _ = play(server, work, server.fails(400, "prompt is too long: 9 tokens > 8 maximum"))
    assert (result["outcome"], result["score"], result["claim"]) == ("graded", 1.0, "none")


def test_settings_are_sent_and_recorded_without_the_key(server, tmp_path):
    server.script = [server.says(SUBMIT)]
    settings = {"temperature": 0, "top_p": 0.5, "max_tokens": 99}
    agent = server.model(extra_body={"top_k": 3}, **settings)
    server.evaluate(pickle.loads(pickle.dumps(agent)), out=tmp_path)
    sent = {name.replace("_output", ""): value for name, value in server.requests[0].items()}
    assert sent.items() >= (settings | {"top_k": 3, "model": "some-model"}).items()
    recorded = json.loads((tmp_path / "run.json").read_text())["agent_settings"]
    assert recorded.items() >= (settings | {"extra_body": {"top_k": 3}}).items()
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert server.key.encode() not in stored
    assert server.key not in repr(vars(agent))
    assert "maxLength" not in str(server.requests[0]["tools"])  # It breaks llama.cpp's grammar.


def test_openai_itself_gets_the_new_name_of_the_token_limit():
    api = PROVIDERS["openai"]["chat"]
    body = api.request([], [], {"max_tokens": 5}, DEFAULT_URLS["openai"])
    assert (body["max_completion_tokens"], "max_tokens" in body) == (5, False)


def test_malformed_calls_cost_a_step_and_never_reach_the_history(server):
    calls = [
        ("bash", '{"command": "ls'),
        ("bash", "[1]"),
        ("bash", {"command": float("nan")}),
        ("bash", '{"command": 1e999}'),
        ("bash", {"command": "\ud800"}),
        ("bash", '{"command": "\\ud800"}'),
        ("bash", '{"command": ' + "[" * 600 + "]" * 600 + "}"),
        ("bash", '{"command": ' + "[" * 50_000 + "]" * 50_000 + "}"),
        ("bash<|channel|>é" * 9, {}),
        (None, None),
    ]
    reply = server.says(*calls, text="\ud800", thought="\udfff", call_id="same")
    result, trajectory = play(server, reply, server.says(SUBMIT, call_id=""))
    assert (result["outcome"], result["steps"], result["claim"]) == ("graded", 11, "works")
    *mistakes, _ = shown(trajectory)
    assert all(text.startswith("Error") or "not found" in text for text in mistakes)
    assert trajectory["steps"][2]["tool_calls"][0]["extra"]["malformed_arguments"] == calls[0][1]
    assert pickle.loads(pickle.dumps(trajectory)) == trajectory  # As Ray sends it.


def test_a_reply_with_no_call_gets_reminders_and_then_a_grade(server):
    silent = [server.says(text=" "), server.says(thought="Hm."), server.says(bash("true"))]
    result, trajectory = play(server, *silent, server.says(text="Done."))
    assert (result["outcome"], result["steps"], result["claim"]) == ("graded", 2, "none")
    assert len(server.requests) == 3 + MAX_REMINDERS + 1
    assert sum(step["message"] == REMINDER for step in trajectory["steps"]) == 2 * MAX_REMINDERS


def test_the_step_budget_can_end_an_episode_within_a_turn(server):
    server.script = [server.says(bash("true"), bash("true"))]
    (result,) = server.evaluate(server.model(), max_steps=3).results
    assert (result["end_reason"], result["steps"], result["turns"]) == ("max_steps", 3, 2)


@pytest.mark.parametrize("status", [429, 500, 529])
def test_a_passing_fault_is_waited_out(server, status):
    result, _ = play(server, server.fails(status), server.fails(status), server.says(SUBMIT))
    assert (result["claim"], result["turns"], len(server.requests)) == ("works", 1, 3)


@pytest.mark.parametrize(
    "fault",
    [(429, {}), (500, {}), (503, {}), (200, "<html>"), (200, {"error": {"code": 502}}), None],
    ids=str,
)
def test_an_outage_is_an_infra_error(server, fault):
    result, trajectory = play(server, server.says(bash("echo one")), fault, retries=0)
    assert (result["outcome"], result["score"]) == ("infra_error", None)
    assert server.url in result["error"]
    assert shown(trajectory) == ["one"]


def test_a_server_that_hangs_is_an_outage(server):
    over = threading.Event()
    server.answer = lambda body: over.wait() and None
    result, _ = play(server, timeout=0.05, retries=0)
    over.set()
    assert result["outcome"] == "infra_error"


def test_a_server_that_has_answered_and_then_goes_away_is_an_outage(server):
    agent = server.model(retries=0)
    server.script = [server.says(SUBMIT)]
    server.evaluate(agent)
    server.shutdown()
    server.server_close()
    assert server.evaluate(agent).results[0]["outcome"] == "infra_error"


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "This model's maximum context length is 4096 tokens."),
        (400, "prompt is too long: 200001 tokens > 200000 maximum"),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        (500, "exceed_context_size_error"),
    ],
)
def test_a_full_context_is_graded(server, status, message):
    result, trajectory = play(server, server.says(bash("true")), server.fails(status, message))
    assert (result["outcome"], result["end_reason"]) == ("graded", "full_context")
    assert result["steps"] == 2
    assert message in trajectory["steps"][-2]["message"]


def test_a_context_too_small_for_the_task_stops_the_run(server):
    full = server.fails(400, "the request exceeds the available context size")
    server.answer = lambda body: server.says(text="OK") if "Say OK" in str(body) else full
    with pytest.raises(SetupError, match="do not fit in the context"):
        server.converse()


@pytest.mark.parametrize("status", [400, 403, 413, 500])
def test_an_error_that_only_the_models_words_cause_is_graded(server, status):
    poison = server.says(bash("echo poison"))
    server.fail_only_on("poison", server.fails(status), poison)
    result, _ = play(server)
    assert (result["outcome"], result["end_reason"], result["steps"]) == ("graded", "rejected", 2)


def test_a_refusal_that_does_not_repeat_costs_nothing(server):
    script = [server.says(bash("true")), server.fails(404), server.says(text="OK")]
    result, _ = play(server, *script, server.says(SUBMIT))
    assert (result["claim"], result["turns"]) == ("works", 2)


@pytest.mark.parametrize(
    "fault",
    [
        (500, {"error": {"message": "error parsing tool call: raw='{'"}}),
        (400, {"error": {"code": "tool_use_failed"}}),
        (200, '{"content": ' + "[" * 50_000 + "]" * 50_000 + "}"),
    ],
    ids=["ollama", "groq", "nested"],
)
def test_output_that_cannot_be_parsed_is_a_reply_with_no_call(server, fault):
    result, trajectory = play(server, fault, server.says(SUBMIT), retries=0)
    assert (result["claim"], trajectory["steps"][3]["message"]) == ("works", REMINDER)


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ((404, {"error": "The model does not exist."}), "model's name"),
        ((400, {"error": "Unknown parameter: top_q"}), "top_q"),
        ((200, "<html>"), "address"),
    ],
)
def test_a_wrong_setting_stops_the_run_with_nothing_recorded(server, tmp_path, fault, named):
    server.script = [fault]
    with pytest.raises(SetupError, match=named):
        server.evaluate(server.model(retries=0), seeds=range(5), out=tmp_path)
    assert len(server.requests) == 2
    assert not (tmp_path / "results.jsonl").read_text()


def test_credit_that_runs_out_within_an_episode_stops_the_run(server):
    with pytest.raises(SetupError, match="credit balance"):
        play(server, server.says(bash("true")), server.fails(400, "Your credit balance is too low"))


def test_a_wrong_key_is_named_but_not_shown(server, monkeypatch):
    variable = f"{server.provider.upper()}_API_KEY"
    monkeypatch.setenv(variable, "sk-wrong-key")
    with pytest.raises(SetupError, match=variable) as raised:
        play(server)
    assert "sk-wrong-key" not in str(raised.value)


def test_a_wrong_address_stops_the_run(server):
    with pytest.raises(SetupError, match="address"):
        play(server, base_url=f"{server.root}/v2")
    with socket.socket() as deaf, pytest.raises(SetupError, match="No server answers"):
        deaf.bind(("127.0.0.1", 0))
        play(server, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_only_a_local_server_needs_no_key(server, monkeypatch):
    variable = f"{server.provider.upper()}_API_KEY"
    monkeypatch.delenv(variable)
    with pytest.raises(SetupError, match=variable):
        LLM({"openai": "gpt", "anthropic": "claude-x"}[server.provider])
    server.key = None
    assert play(server, server.says(SUBMIT))[0]["claim"] == "works"


@chat_only
@pytest.mark.parametrize(
    "settings",
    [
        {"provider": "other"},
        {"api": "messages"},
        {"prices": {"input": 1}},
        {"prices": {"input": 1, "output": -1}},
        {"prices": {"input": 1, "output": float("nan")}},
        {"prices": {"input": 1, "output": 1, "cache": 1}},
        {"base_url": "localhost:8000"},
        {"base_url": "http://localhost:port"},
        {"base_url": "http://me:secret@localhost"},
        {"temperature": float("nan")},
        {"top_p": 2},
        {"max_tokens": 0},
        {"timeout": 0},
        {"extra_body": [1]},
        {"extra_body": {"messages": []}},
        {"extra_body": {"seed": float("inf")}},
    ],
    ids=str,
)
def test_bad_settings_are_named(server, settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))) as raised:
        server.model(**settings)
    assert "secret" not in str(raised.value)


@chat_only
def test_an_export_is_what_the_model_saw(server):
    first = server.says(bash("echo é"), ("no such", "{"), text="Hi.", thought="Hm.")
    _, trajectory = play(server, first, server.says(), server.says(SUBMIT))
    (example,), last_request = as_examples(trajectory), server.requests[-1]
    assert example["messages"][:-1] == last_request["messages"]
    assert example["messages"][-1]["tool_calls"][0]["function"]["name"] == "submit"
    assert example["tools"] == last_request["tools"]


def test_the_standard_suites_prompt_has_not_changed():
    prompt = f"{SYSTEM_PROMPT}{REMINDER}{MAX_REMINDERS}".encode()
    assert hashlib.sha256(prompt).hexdigest()[:16] == "253f8314e653ba03"
