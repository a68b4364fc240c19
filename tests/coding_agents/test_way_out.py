"""What leaves the sandbox, and what comes back. Every listener here is the test's own."""

import json
import socket

import pytest
from scripted_model import KEY, Model, chat

from stripe_gym.coding_agents.request_filter import Refused, filtered
from stripe_gym.errors import SetupError

ASK = "curl -s -w ' %{http_code}' $AGENT_MODEL_URL/v1/chat/completions"


@pytest.mark.parametrize("key", [KEY, "sk-1234"])
def test_the_key_is_added_outside_and_is_nowhere_inside_or_in_the_run(run, key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    run.model.key = key
    run.model.fault = lambda body: body.get("stop") and (400, f"Your key {key} cannot stop.")
    # The pattern is in halves, since the model's own words are recorded.
    search = f"k={key[:4]}; grep -rlas ${{k}}{key[4:]} /proc/[0-9]*/environ ~ /tmp /run; echo none"
    run(f"{ASK} -d '{{\"stop\": 1}}'", search)
    assert run.outputs == ["Your key [API key] cannot stop. 400", "none\n"]
    assert {each["headers"]["authorization"] for each in run.model.requests} == {f"Bearer {key}"}
    stored = [path for path in (run.folder / "run").rglob("*") if path.is_file()]
    assert stored and not any(key.encode() in path.read_bytes() for path in stored)


def test_only_a_call_of_the_named_model_is_passed_on(run):
    run.model.fault = lambda body: "messages" not in body and (200, json.dumps(chat(None)[0]))
    other = json.dumps({"model": "dear-model", "n": 99, "web_search_options": {}, "top_p": 0.1})
    search = json.dumps({"tools": [{"type": "web_search"}]})
    status = "curl -s -o /dev/null -w '%{http_code} '"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        run(
            f"{ASK}?x=1 -H 'OpenAI-Organization: other' -H 'Authorization: mine' -d '{other}'",
            f"{ASK} -d '{search}'",
            f"for path in v1/files v1/responses v1/chat/completions/../../files; do "
            f"{status} --path-as-is -d {{}} $AGENT_MODEL_URL/$path; done; "
            f"{status} $AGENT_MODEL_URL/v1/chat/completions",
            f"head -c 33M /dev/zero | {ASK} --data-binary @-",
            f"{status} {address}; {status} --proxy $AGENT_MODEL_URL {address}/",
            agent=run.agent(top_p=0.9),
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "server's own tool 'web_search'" in run.outputs[1] and run.outputs[1].endswith("400")
    assert run.outputs[2] == "404 404 404 405 "
    assert "over 32 MiB" in run.outputs[3] and run.outputs[3].endswith("413")
    assert run.outputs[4] == "000 404 "
    [own] = [each for each in run.model.requests if "messages" not in each["body"]]
    assert own["body"] == {"model": "some-model", "top_p": 0.9, "max_tokens": 64_000}
    assert own["path"] == "/v1/chat/completions" and "openai-organization" not in own["headers"]
    assert run.trajectory["extra"]["program"]["fields_left_out"] == ["n", "web_search_options"]


def test_a_redirect_is_not_followed(run):
    with Model() as elsewhere:
        location = {"Location": f"{elsewhere.root}/v1/chat/completions"}
        run.model.fault = lambda body: (307, "", location)
        with pytest.raises(SetupError, match="redirect"):
            run("ls")
    assert not elsewhere.requests


def in_a_message(part):
    return {"messages": [{"role": "user", "content": [part]}]}


def in_an_item(part):
    return {"input": [{"role": "user", "content": [part]}]}


ADDRESS = "http://127.0.0.1:9/page"
FETCH = {"type": "web_fetch_20260209", "name": "web_fetch"}


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("messages", {"tools": [FETCH]}),
        ("messages", {"tools": [{"type": "mcp_toolset"}]}),
        ("messages", in_a_message({"type": "tool_addition", "tool": {"definition": FETCH}})),
        ("messages", in_a_message({"type": "document", "source": {"type": "url", "url": ADDRESS}})),
        ("messages", in_a_message({"type": "image", "source": {"file_id": "file_1"}})),
        ("responses", {"tools": [{"type": "namespace", "tools": [{"type": "code_interpreter"}]}]}),
        ("responses", {"tools": [{"type": "function", "Type": "web_search"}]}),
        ("responses", {"input": [{"type": "additional_tools", "tools": [{"type": "shell"}]}]}),
        ("responses", {"input": [{"id": "msg_1"}]}),
        ("responses", in_an_item({"type": "input_file", "file_url": ADDRESS})),
        ("chat", in_a_message({"type": "image_url", "image_url": {"url": ADDRESS}})),
        ("chat", in_a_message({"type": "file", "file": {"file_data": ADDRESS}})),
        ("chat", []),
        ("chat", {"temperature": float("nan")}),
    ],
)
def test_a_request_that_would_have_the_server_reach_out_is_refused(api, body):
    with pytest.raises(Refused):
        filtered(api, json.dumps(body).encode())


def test_an_address_in_a_call_a_schema_or_a_text_is_only_text():
    schema = {"properties": {"url": {"type": "string"}, "tools": [{"type": "array"}]}}
    body = {
        "tools": [{"name": "navigate", "input_schema": schema}, {"type": "bash_20250124"}],
        "messages": [
            {"role": "assistant", "content": [{"type": "tool_use", "input": {"url": ADDRESS}}]},
            {"role": "user", "content": [{"type": "text", "text": ADDRESS}]},
            {"role": "user", "content": [{"type": "image", "source": {"data": "iVBORw0K"}}]},
        ],
    }
    assert filtered("messages", json.dumps(body | {"mcp_servers": []}).encode()) == (
        body,
        ["mcp_servers"],
    )


def test_nothing_is_stored_at_the_server():
    body = {"input": "Hi.", "store": True, "previous_response_id": "resp_1", "background": True}
    kept, _ = filtered("responses", json.dumps(body).encode())
    assert kept == {"input": "Hi.", "store": False}
