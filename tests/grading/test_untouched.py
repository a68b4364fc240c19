"""A workspace that holds only the starting code is not run."""

from functools import partial

import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.agent import ScriptedAgent
from stripe_gym.audit.playing import add_a_note
from stripe_gym.grading.grader import UNTOUCHED
from stripe_gym.grading.source import Source
from stripe_gym.instance import Instance
from stripe_gym.rollout.play import play
from stripe_gym.snapshot import Snapshot, pack

START = {"app.py": "print(1)\n", "data/old.log": "a\n", "empty.py": ""}


@pytest.mark.parametrize(
    ("files", "is_untouched"),
    [
        (START, True),
        (START | {"app.db": "rows", "app.db-wal": "", "server.log": "up"}, True),
        (START | {"app.py": "print(2)\n"}, False),
        (START | {"data/old.log": "b\n"}, False),
        (START | {"verdicts.json": "{}"}, False),
        ({"app.py": "print(1)\n", "data/old.log": "a\n"}, False),
    ],
)
def test_only_what_running_the_app_writes_is_ignored(files, is_untouched):
    snapshot = Snapshot(Instance("Any-v0", "train", "easy", 0), "", pack(files), 0)
    assert Source(snapshot, START).is_untouched("app.db") == is_untouched


@pytest.mark.parametrize("env_id", ["StripeBookings-v0", "StripeRepair-v0"])
def test_it_fails_the_checks_that_running_it_would(env_id):
    with gym.make(env_id, difficulty="easy") as env:
        skipped = play(env, baselines.noop, 0).trajectory["extra"]
        run = play(env, partial(ScriptedAgent, add_a_note), 0).trajectory["extra"]
    assert skipped["score"] == run["score"] == 0
    assert all(
        UNTOUCHED in each["detail"] or "only with" in each["detail"] for each in skipped["checks"]
    )
    assert not any(UNTOUCHED in each["detail"] for each in run["checks"])
    assert {each["name"] for each in skipped["checks"]} <= {each["name"] for each in run["checks"]}
