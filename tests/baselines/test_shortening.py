import json
import random
from itertools import pairwise

import pytest
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.runs.folder import RunFolder
from stripe_gym.wrappers.examples import as_examples
from stripe_gym.wrappers.shortening import in_context, shortening_note

FULL = "prompt is too long: 200001 tokens > 200000 maximum"
TURNS, ROOM = 12, 9000


def history(body):
    return body.get("input") or body["messages"]


def with_small_context(server, turns=TURNS):
    """Returns the requests that fit, as they come."""
    answered = []

    def answer(body):
        if len(json.dumps(history(body))) > ROOM:
            return server.fails(400, FULL)
        answered.append(body)
        number = len(answered)
        write = "write_file", {"path": f"file{number}.txt", "content": "x" * 1000}
        call = write if number <= turns else ("submit", {})
        return server.says(call, thought=f"thought{number}.", call_id=f"id{number}")

    server.answer = answer
    return answered


def test_a_history_is_shortened_in_few_steps_and_only_when_asked(server):
    with_small_context(server)
    assert server.converse()[-1]["ending"] == {"stop": "full_context"}
    assert "shorten_history" not in server.model().settings

    answered = with_small_context(server)
    messages = server.converse(shorten_history=True)
    assert len(answered) == TURNS + 1
    pairs = list(pairwise(map(history, answered)))
    fresh = [later for earlier, later in pairs if later[: len(earlier)] != earlier]
    assert 0 < len(fresh) == sum("shortened" in each for each in messages) <= TURNS / 3
    for request in map(json.dumps, fresh):
        assert "The task." in request and "file1.txt" in request and '"id1"' not in request
        assert ("thought" in request) == (server.provider == "openai")
    assert f"thought{TURNS}." in json.dumps(answered[-1]) or history(answered[-1]) in fresh
    limits = {body.get("max_output_tokens") or body["max_tokens"] for body in answered}
    assert limits == {32_000}


def test_a_context_too_small_for_one_reply_still_ends(server):
    script = [server.says(("bash", {"command": "ls"}))] * 3 + [server.fails(400, FULL)]
    messages = server.converse(*script, shorten_history=True)
    assert messages[-1]["ending"] == {"stop": "full_context"}
    assert messages[-2]["shortened"]["replies_left_out"] == 2


@pytest.mark.parametrize("server", ["chat"], indirect=True)
def test_the_run_and_its_export_hold_what_the_model_saw(server, tmp_path):
    answered = with_small_context(server)
    line = "eval --env StripeCheckoutGym-v0 --difficulty easy --set pages=1 --seeds 0:1 --workers 0"
    line += f" --agent m --base-url {server.url} --shorten-history --out {tmp_path}"
    done = CliRunner().invoke(app, line)
    assert done.exit_code == 0, done.output
    (result,) = (folder := RunFolder(tmp_path)).results()
    assert folder.settings()["agent_settings"]["shorten_history"] == "oldest-half-1"
    assert (result["end_reason"], result["prompt_tokens"]) == ("submitted", 100 * len(answered))
    rows = as_examples(folder.trajectory(result))
    assert 1 < len(rows) == result["shortenings"] + 1
    assert all(row["messages"][:-1] in map(history, answered) for row in rows)
    exported = CliRunner().invoke(app, f"export {tmp_path} --min-score 0").stdout
    assert len([line for line in exported.splitlines() if line.startswith("{")]) == len(rows)


@pytest.mark.parametrize("seed", range(20))
def test_each_shortening_takes_half_or_all_but_the_latest_reply(seed):
    rng = random.Random(seed)
    messages = [{"role": "system", "content": "s"}, {"role": "user", "content": "task"}]
    for _ in range(rng.randrange(2, 60)):
        messages.append({"role": "assistant", "content": "x" * int(10 ** rng.uniform(3, 5))})
        messages.append({"role": "user", "content": ""})
    before = messages[2:]
    while note := shortening_note(messages, True):
        messages.append(note)
        after = in_context(messages)[2:]
        assert after == before[-len(after) :]
        assert len(after) == 2 or len(str(after)) < 0.52 * len(str(before))
        before = after
    assert len(before) == 2
