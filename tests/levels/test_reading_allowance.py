import io
import json
import random
import zipfile

import gymnasium as gym

from stripe_gym.episode.reading_allowance import ReadingAllowance
from stripe_gym.task import call

USED_UP = "[The reading allowance is used up, so output is cut to 400 characters.]"


def show(env, count):
    seen, *_, info = env.step(call("bash", command=f"printf 'A%0{count - 2}dZ' 0"))
    text, _, note = seen["terminal"].partition("Z")
    return text + "Z", note.strip(), info["output"]


def test_it_counts_down_by_tenths_and_then_cuts(env):
    assert env.reset(seed=0)[1]["max_output"] == 10_000
    assert show(env, 900)[1:] == ("", 900)
    assert show(env, 100)[1:] == ("[Reading allowance: 9,000 of 10,000 characters left.]", 1000)
    assert show(env, 7000)[1:] == ("[Reading allowance: 2,000 of 10,000 characters left.]", 8000)
    for room, used in ((2000, 10_000), (400, 10_400)):
        text, *rest = show(env, 5000)
        assert room - 50 < len(text) <= room and text[0] == "A" and rest == [USED_UP, used]
    assert show(env, 300) == (f"A{'0' * 298}Z", "", 10_700)
    assert len(env.step(call("search_docs", query="webhooks"))[0]["docs"]) > 500
    assert env.step(call("read_file", path="none"))[-1]["output"] == 10_700
    assert env.step(call("browser_snapshot"))[-1]["output"] > 10_700


def test_a_fork_goes_on_from_the_count_and_an_old_snapshot_from_nothing(env):
    env.reset(seed=0)
    show(env, 1234)
    stored, old = env.unwrapped.snapshot().to_bytes(), io.BytesIO()
    assert env.reset(options={"snapshot": stored})[1]["output"] == 1234
    with zipfile.ZipFile(io.BytesIO(stored)) as source, zipfile.ZipFile(old, "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        midway = json.loads(parts["midway.json"])
        del midway["output"], midway["staging"]
        for name, content in (parts | {"midway.json": json.dumps(midway)}).items():
            target.writestr(name, content)
    assert env.reset(options={"snapshot": old.getvalue()})[1]["output"] == 0


def test_only_a_task_or_an_argument_gives_an_allowance(player):
    player.sh("echo")
    assert not {"output", "max_output"} & player.info.keys()
    for env_id in ("Levelled-v0", "StripeCheckoutGym-v0"):
        with gym.make(env_id, difficulty="easy", max_output=500) as env:
            env.reset(seed=0)
            assert show(env, 600)[1:] == (USED_UP, 500)


def test_no_order_of_reads_shows_more_than_the_allowance_and_400_a_step():
    rng = random.Random(0)
    for _ in range(200):
        reading, shown = ReadingAllowance(limit := rng.randrange(1, 20_000)), 0
        for _ in range(20):
            seen = reading.show("terminal", "#" * rng.randrange(3000)).count("#")
            assert seen <= max(limit - shown, 400)
            shown += seen
        assert shown <= reading.used
