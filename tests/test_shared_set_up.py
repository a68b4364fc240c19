"""Episodes that are open on one task share what its set-up wrote, and nothing after that."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import ClassVar

import pytest

from stripe_gym.env import StripeEnv
from stripe_gym.grading import Check
from stripe_gym.simulator import Account, Profile
from stripe_gym.task import call

SLOW = "sleep 0.2; cat /proc/sys/kernel/random/uuid >mark"


class MarkedTask:
    """Its set-up leaves a mark that differs each time that it runs."""

    category, grader_revision, settings = "backend", 1, {}
    text, max_steps, private_accounts = "Do nothing.", 9, ()
    files: ClassVar = {}
    sites: ClassVar = {}
    setup = SLOW

    def __init__(self, instance):
        self.account = Account("marked", 1_830_000_000, Profile("Shop"))

    def milestones(self, progress):
        return {}

    def grade(self, snapshot):
        return [Check("nothing", 1, False)]


@pytest.fixture
def envs(monkeypatch):
    monkeypatch.setattr("stripe_gym.env.load_task", lambda _: MarkedTask)
    with ExitStack() as stack:
        yield [stack.enter_context(StripeEnv("Marked-v0", "")) for _ in range(4)]


def marks(envs, seeds):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda env, seed: env.reset(seed=seed), envs, seeds))
    return [env.step(call("bash", command="cat mark"))[0]["terminal"] for env in envs]


def test_a_group_runs_it_at_most_twice_and_another_seed_runs_its_own(envs):
    *group, other = marks(envs, [1, 1, 1, 2])
    assert len(set(group)) <= 2 and other not in group and len(other) == 36

    for env in envs[:3]:
        env.step(call("write_file", path="mark", content="changed"))
    envs[3].reset(seed=1)
    assert envs[3].step(call("bash", command="cat mark"))[0]["terminal"] in group


@pytest.mark.parametrize("more", ["sleep 99 &>/dev/null &", "curl -s https://api.stripe.com/v1/x"])
def test_one_that_leaves_a_program_or_calls_stripe_runs_each_time(envs, monkeypatch, more):
    monkeypatch.setattr(MarkedTask, "setup", f"{SLOW}; {more}")
    assert len(set(marks(envs, [1] * 4))) == 4
