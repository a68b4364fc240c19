"""Many episodes in a row, many at once, and a long pause."""

import gc
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import gymnasium as gym
import psutil
import pytest

from stripe_gym import baselines
from stripe_gym.registry import env_ids
from stripe_gym.rollout import evaluate
from stripe_gym.rollout.play import play
from stripe_gym.sandbox.docker import engine
from stripe_gym.task import call

pytestmark = pytest.mark.acceptance

CHECKOUT = "StripeCheckoutGym-v0"
OTHERS = [each for each in env_ids() if each != CHECKOUT]
MOST_AT_ONCE = 64  # As in docs/performance.md.
IDLE_SECONDS = 600
LEAVE_A_MESS = (
    "setsid nohup sleep 1000 &>/dev/null & stripe listen &>/dev/null & head -c 5M /dev/zero >~/a;"
    "source .env; curl -s -u $STRIPE_SECRET_KEY: https://api.stripe.com/v1/customers -d name=A"
)


def ending(agent):
    def policy(env, seed):
        end = play(env, agent, seed).trajectory["extra"]
        assert end["score"] == (agent is baselines.oracle), end
        return end

    return policy


def abandon(env, seed):
    env.reset(seed=seed)
    return env.step(call("bash", command=LEAVE_A_MESS))[4]


def browse(env, seed):
    env.reset(seed=seed)
    assert env.step(call("browser_navigate", url="https://api.stripe.com/"))[0]["browser"]
    return env.step(call("submit"))[4]


def fork(env, seed):
    abandon(env, seed)
    env.reset(options={"snapshot": env.unwrapped.snapshot()})
    return env.step(call("submit"))[4]


POLICIES = {
    "oracle": (ending(baselines.oracle), 2),
    "random": (ending(baselines.random), 2),
    "noop": (ending(baselines.noop), 4),
    "abandon": (abandon, 6),
    "browse": (browse, 4),
    "fork": (fork, 2),
}


def family():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def megabytes(processes):
    """Without mapped files, whose share moves with what else on the machine maps them."""
    text = "".join(Path(f"/proc/{each.pid}/smaps_rollup").read_text() for each in processes)
    return round(sum(map(int, re.findall(r"Pss_(?:Anon|Shmem): +(\d+)", text))) * 1024 / 1e6)


def at_rest(envs):
    """Each env is put in the same state, so that two readings compare."""
    for env in envs.values():
        env.reset(seed=0)
    gc.collect()
    ours = psutil.Process()
    living = [each for each in family() if each.status() != psutil.STATUS_ZOMBIE]
    return megabytes(living), megabytes([ours]), ours.num_fds(), ours.num_threads()


def descriptors_in_use(sandbox):
    if sandbox == "docker":
        engine.client().close()  # Its SDK keeps an idle connection for each of its last 25 URLs.
    return psutil.Process().num_fds()


@pytest.fixture
def temporary_files(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return lambda: [each.name for each in folder.iterdir() if "-locks-" not in each.name]


def play_mixed(sandbox, episodes, new_processes, temporary_files):
    with gym.make(CHECKOUT, difficulty="easy", sandbox=sandbox) as env:
        # A process starts its I/O thread once, and maps the docs' index once.
        abandon(env, 0)
        env.step(call("search_docs", query="refunds"))
    descriptors, draws = descriptors_in_use(sandbox), random.Random(0)
    played, readings = Counter(), []
    with ExitStack() as stack:
        envs = {
            each: stack.enter_context(gym.make(each, difficulty="easy", sandbox=sandbox))
            for each in env_ids()
        }
        for seed in range(1, episodes + 1):
            env_id = CHECKOUT if seed % 10 else OTHERS[seed // 10 % len(OTHERS)]
            [name] = draws.choices(list(POLICIES), [weight for _, weight in POLICIES.values()])
            assert POLICIES[name][0](envs[env_id], seed).get("outcome") != "infra_error"
            played[name] += 1
            if seed % (episodes // 10) == 0:
                readings.append(at_rest(envs))
    print(f"\n{sandbox}: {dict(played)}\nMB in all, our MB, descriptors, threads: {readings}")
    gc.collect()
    assert (new_processes(), temporary_files()) == ([], [])
    assert descriptors_in_use(sandbox) <= descriptors
    # The first readings come before each env has filled its caches.
    for column in zip(*readings, strict=True):
        assert statistics.median(column[-3:]) <= 1.1 * statistics.median(column[3:6])


def test_mixed_episodes_leave_nothing_behind(new_processes, temporary_files):
    play_mixed("bubblewrap", 2000, new_processes, temporary_files)


def test_oracles_score_one_with_the_most_episodes_at_once():
    seeds = range(-(-MOST_AT_ONCE // len(env_ids())))
    settings = {"seeds": seeds, "difficulty": "easy", "concurrency": MOST_AT_ONCE}
    done = evaluate(env_ids(), baselines.oracle, **settings)
    print(f"\n{len(done.results)} episodes, mean {done.scores.mean()}")
    assert [each for each in done.results if each["score"] != 1] == []


def test_oracles_score_one_after_ten_idle_minutes():
    """Each waits with its page open, or else just before it submits."""
    with ExitStack() as stack:
        waiting = {}
        for env_id in env_ids():
            env = stack.enter_context(gym.make(env_id, difficulty="easy"))
            seen, _ = env.reset(seed=0)
            oracle = baselines.oracle(env)
            while (action := oracle.act(seen))["name"] != "submit" and not seen["browser"]:
                seen = env.step(action)[0]
            waiting[env_id] = env, oracle, action
        time.sleep(IDLE_SECONDS)
        scores = {}
        for env_id, (env, oracle, action) in waiting.items():
            while "outcome" not in (step := env.step(action))[4]:
                action = oracle.act(step[0])
            scores[env_id] = step[4]["score"]
    assert scores == dict.fromkeys(env_ids(), 1)
