"""Streams, and the calls and results in each API's own words."""

import json

import anthropic
import openai
import pytest
from scripted_model import KEY, REPLIES, as_stream

from stripe_gym.baselines.apis import PROVIDERS
from stripe_gym.coding_agents.reading import calls_in, prompts_in, result_text, results_in
from stripe_gym.coding_agents.streams import whole_response
from stripe_gym.coding_agents.transcript import Transcript

APIS = PROVIDERS["openai"] | PROVIDERS["anthropic"]
CALL = {"id": "call_0", "name": "shell", "arguments": {"command": "echo 'é\u2028'"}}


def by_the_official_client(api, model):
    asked = {"model": "some-model", "messages": []}
    if api == "messages":
        client = anthropic.Anthropic(base_url=model.root, api_key=KEY)
        with client, client.messages.stream(max_tokens=9, **asked) as stream:
            return stream.get_final_message().to_dict()
    with openai.OpenAI(base_url=f"{model.root}/v1", api_key=KEY) as client:
        if api == "chat":
            with client.chat.completions.stream(**asked) as stream:
                return stream.get_final_completion().to_dict()
        with client.responses.stream(model="some-model", input="") as stream:
            return stream.get_final_response().to_dict()


def read(api, response):
    reply = APIS[api].reply(response)
    return (
        reply["content"],
        reply["ending"],
        calls_in(api, response, reply),
        APIS[api].usage(response),
    )


@pytest.mark.parametrize("api", APIS)
def test_a_stream_is_put_together_as_the_official_client_does(api, model):
    model.calls = [CALL]
    ours = read(api, whole_response(api, as_stream(REPLIES[api](CALL)[1]).encode()))
    assert ours == read(api, by_the_official_client(api, model))
    text, _, [call], usage = ours
    assert (text, json.loads(call["function"]["arguments"])) == ("Working.", CALL["arguments"])
    assert usage == {"prompt_tokens": 100, "completion_tokens": 7, "cached_tokens": 60}


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_breaks_off_or_fails_is_an_error(api):
    events = REPLIES[api](CALL)[1][:3]
    assert "ended before" in APIS[api].error(whole_response(api, as_stream(events).encode()))
    events.append({"type": "error", "error": {"message": "Overloaded"}})
    assert "Overloaded" in str(APIS[api].error(whole_response(api, as_stream(events).encode())))


PARTS = [{"type": "text", "text": "Seen."}, {"type": "image"}]
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": PARTS}


@pytest.mark.parametrize(
    "body",
    [
        {"system": [{"text": "Rules."}], "messages": [{"role": "user", "content": [RESULT]}]},
        {
            "instructions": "Rules.",
            "input": [{"type": "custom_tool_call_output", "call_id": "a", "output": PARTS}],
        },
        {
            "messages": [
                {"role": "developer", "content": "Rules."},
                {"role": "tool", "tool_call_id": "a", "content": PARTS},
                *(None, {"role": [], "content": [1, {"text": {}}]}),
            ]
        },
    ],
)
def test_prompts_and_results_are_found(body):
    assert list(prompts_in(body)) == [("system", "Rules.")]
    assert result_text(results_in(body)["a"]) == "Seen.\n[image]"


def test_a_step_goes_to_the_call_that_took_it_whatever_their_order():
    def turn(*names):
        calls = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in names]
        transcript.add_turn({}, {"role": "assistant", "tool_calls": calls})
        return {"tool_calls": calls, "observation": {}}

    def answer(*ids):
        results = [{"role": "tool", "tool_call_id": each, "content": each.upper()} for each in ids]
        return [call["name"] for call in transcript.take_results({"messages": results})]

    transcript = Transcript()
    turns = [turn("subagent", "shell", "mcp__deploy", "mcp__get_task")]
    transcript.take_step("deploy")
    turns.append(turn("inner"))
    assert answer("inner") == ["inner"]
    assert answer("subagent", "shell", "mcp__deploy", "mcp__get_task") == ["subagent", "shell"]
    assert answer("shell") == []  # A request may be sent again.
    transcript.take_step("submit")

    steps = [{"shown": "", "reward": reward, "milestones": {}} for reward in (1, 2, 4, 8, 16)]
    trajectory = {"steps": turns, "final_metrics": {}}
    transcript.add_results(trajectory, steps)
    results = [turn["observation"]["results"] for turn in trajectory["steps"]]
    assert [[(each["content"], each["extra"]["reward"]) for each in turn] for turn in results] == [
        [("SUBAGENT", 4), ("SHELL", 8), ("MCP__DEPLOY", 1), ("MCP__GET_TASK", 0)],
        [("INNER", 2)],
        [("", 16)],
    ]
