"""GLM's, Gemma's and OLMo's calls. `tests/trainers` reads what their real templates write."""

import json
import random

import pytest

from stripe_gym.tools import TOOLS
from stripe_gym.wrappers.call_formats import MAX_CALLS, parse_reply

SPECS = [tool.spec() for tool in TOOLS.values()]
PIECES = [*"ab 5,:=(){}[]'\"\\\n\té😀", "'''", '"""', "\\n", "True", "null", "x=1)", "```json"]
PIECES += ["</think>", "<channel|>", "<tool_call>", "</function_calls>", "<tool_call|>", "call:ls{"]


def glm(calls, gap=""):
    def written(name, arguments):
        tags = "<arg_key>{}</arg_key>" + gap + "<arg_value>{}</arg_value>"
        pairs = (
            tags.format(k, v if type(v) is str else json.dumps(v)) for k, v in arguments.items()
        )
        return gap.join([f"<tool_call>{name}", *pairs, "</tool_call>"])

    return gap.join(written(*call) for call in calls)


def gemma(calls, opening="<|tool_call>", quote='<|"|>', closing="<tool_call|>", quoted=(str,)):
    def written(name, arguments):
        values = {
            k: f"{quote}{v}{quote}" if type(v) in quoted else json.dumps(v)
            for k, v in arguments.items()
        }
        return f"{opening}call:{name}{{{','.join(map(':'.join, values.items()))}}}{closing}"

    return "".join(written(*call) for call in calls)


def function_gemma(calls):
    return gemma(
        calls, "<start_function_call>", "<escape>", "<end_function_call>", (str, int, float)
    )


def olmo(calls, spell=json.dumps):
    lines = (
        f"{name}({', '.join(f'{k}={spell(v)}' for k, v in given.items())})" for name, given in calls
    )
    return "<function_calls>" + "\n".join(lines) + "</function_calls>"


WRITERS = {
    "glm 4.7": glm,
    "glm 4.5": lambda calls: glm(calls, "\n"),
    "gemma": gemma,
    "functiongemma": function_gemma,
    "olmo": olmo,
    "olmo in python": lambda calls: olmo(calls, repr),
}


def draw_calls(draw):
    values = {
        "string": lambda: "".join(draw.choices(PIECES, k=draw.randrange(8))),
        "integer": lambda: draw.randrange(-5, 10**6),
        "number": lambda: draw.choice([30, 0.5, 1e-7]),
        "boolean": lambda: draw.random() < 0.5,
    }
    calls = []
    for tool in draw.choices(SPECS, k=draw.randint(1, 3)):
        chosen = [each for each in tool["parameters"]["properties"].items() if draw.random() < 0.8]
        calls.append((tool["name"], {key: values[schema["type"]]() for key, schema in chosen}))
    return calls


def functions_in(text):
    return [call["function"] for call in parse_reply(text, SPECS)["tool_calls"]]


def calls_in(text):
    return [(each["name"], json.loads(each["arguments"])) for each in functions_in(text)]


@pytest.mark.parametrize("name", WRITERS)
def test_calls_are_read_back_as_they_were_written(name):
    draw = random.Random(0)
    thought = "<|channel>thought\nHm.\n<channel|>" if name == "gemma" else "<think>Hm.</think>"
    for _ in range(300):
        calls = draw_calls(draw)
        text = WRITERS[name](calls)
        assert calls_in(text) == calls, text
        reply = parse_reply(f"{thought}Look.{text}", SPECS)
        assert (reply["reasoning_content"], reply["content"]) == ("Hm.", "Look."), text


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_text_gives_a_message_and_a_cut_call_is_never_whole(name):
    draw = random.Random(1)
    for _ in range(300):
        text = WRITERS[name](draw_calls(draw))
        start, end = sorted(draw.choices(range(len(text)), k=2))
        for each in functions_in(text[:start] + draw.choice([*PIECES, "[" * 5000]) + text[end:]):
            assert [type(value) for value in each.values()] == [str, str]
    whole = WRITERS[name]([("bash", {"command": "rm -r build/old"})])
    (cut,) = functions_in(whole.partition("/old")[0])
    with pytest.raises(ValueError):
        json.loads(cut["arguments"])


@pytest.mark.parametrize("name", WRITERS)
def test_a_reply_holds_a_limited_number_of_calls(name):
    assert len(calls_in(WRITERS[name]([("submit", {})] * 1000))) == MAX_CALLS


def test_olmo_may_write_any_python_string_and_nothing_is_evaluated():
    text = '<function_calls>write_file(path=\'a\\d\\x41\', content="""1\n"2" """,)</function_calls>'
    assert calls_in(text) == [("write_file", {"path": "a\\dA", "content": '1\n"2" '})]
    text = "<function_calls>submit()\nbash(command=str(1))</function_calls>"
    assert [each["arguments"] for each in functions_in(text)] == ["{}", "(command=str(1))"]


def test_gemmas_thoughts_hold_no_calls_and_its_stop_token_is_no_prose():
    call = gemma([("submit", {})])
    assert calls_in(f"<|channel>thought\nPerhaps {call}<channel|>No.") == []
    assert parse_reply(f"{call}<|tool_response>", SPECS)["content"] == ""
