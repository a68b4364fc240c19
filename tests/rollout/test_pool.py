"""The episode pool, its dataset rows and its TRL adapter, on one real Ray cluster."""

import asyncio
import inspect
import os
import signal

import gymnasium
import pytest
import ray
from gymnasium.error import ResetNeeded

from stripe_gym.envs.checkout.solution import solve
from stripe_gym.episode import CHANNELS
from stripe_gym.rollout import EpisodePool, tasks
from stripe_gym.task import call
from stripe_gym.wrappers.trl import environment_factory

ENV = "StripeCheckoutGym-v0"
SETTINGS = {"difficulty": "easy", "pages": 1}
ROW = {"env": ENV, "split": "train", "difficulty": "easy", "seed": 1}
OVER = "The episode is over. Make no more tool calls."


@pytest.fixture(scope="module")
def pool():
    class WithPid(gymnasium.Wrapper):  # Local, so that it travels to the worker by value.
        def reset(self, **arguments):
            seen, info = self.env.reset(**arguments)
            return seen, info | {"pid": os.getpid()}

    with EpisodePool(2, workers=1, env_wrappers=[WithPid], **SETTINGS) as opened:
        yield opened


async def bash(episode, command):
    return (await episode.step(call("bash", command=command)))[0]["terminal"]


def test_an_episode_plays_as_the_local_env_does(pool):
    with gymnasium.make(ENV, split="test", **SETTINGS) as env:
        first, info = env.reset(seed=1)
        assert pool.tools == env.unwrapped.tools

    async def play():
        episode = await pool.open(**ROW | {"split": "test"})
        assert (episode.observation, episode.info["instance"]) == (first, info["instance"])
        script, seen, total = solve(None, first), None, 0.0
        while "score" not in episode.info:
            seen, reward, terminated, truncated, _ = await episode.step(script.send(seen))
            total += reward
        assert (terminated, truncated, episode.info["score"]) == (True, False, 1.0)
        assert total == pytest.approx(1.0)
        with pytest.raises(ResetNeeded):
            await episode.step(call("submit"))

    asyncio.run(play())


def test_episodes_are_apart_and_do_not_wait_for_each_other(pool):
    async def play():
        async with await pool.open(**ROW) as slow, await pool.open(**ROW) as quick:
            sleeping = asyncio.create_task(bash(slow, "touch mine; sleep 300"))
            await asyncio.sleep(0)
            assert "mine" not in await bash(quick, "ls")
            assert not sleeping.done()
            os.kill(slow.info["pid"], signal.SIGKILL)
            await sleeping
            assert slow.info["outcome"] == "infra_error"
            before = quick.observation
            # This one was idle, and finds a new worker in the place of its own.
            seen, reward, terminated, truncated, info = await quick.step(call("submit"))
            assert (reward, terminated, truncated) == (0.0, False, True)
            assert (info["outcome"], info["score"], info["seed"]) == ("infra_error", None, 1)
            assert seen is before
        async with await pool.open(**ROW) as fresh:
            assert "42" in await bash(fresh, "echo $((6 * 7))")

    asyncio.run(play())


def test_open_outlives_a_worker_that_died_while_idle(pool):
    async def play():
        async with await pool.open(**ROW) as first:
            pid = first.info["pid"]
        os.kill(pid, signal.SIGKILL)
        async with await pool.open(**ROW) as second:
            assert second.info["pid"] != pid

    asyncio.run(play())


def test_steps_keep_their_order_even_when_cancelled(pool):
    async def play():
        async with await pool.open(**ROW) as episode:
            steps = [asyncio.create_task(bash(episode, f"printf {n} >> log")) for n in range(5)]
            await asyncio.sleep(0)
            steps[0].cancel()
            assert "01234" in await bash(episode, "cat log")

    asyncio.run(play())


def test_a_full_pool_waits_and_loses_no_place_to_a_failed_or_cancelled_open(pool):
    async def play():
        for bad, reason in (
            ({"env": "Nope-v0"}, "There is no env"),
            ({"seed": -1}, "seed must be"),
            ({"split": "dev"}, "split must be"),
        ):
            with pytest.raises(ValueError, match=reason):
                await pool.open(**ROW | bad)
        first, second = await asyncio.gather(pool.open(**ROW), pool.open(**ROW))
        cancelled, third, fourth = (asyncio.create_task(pool.open(**ROW)) for _ in range(3))
        await bash(first, "true")
        assert not any(task.done() for task in (cancelled, third, fourth))
        cancelled.cancel()
        await first.close()
        await second.step(call("submit"))  # An ending frees the place too.
        for episode in await asyncio.gather(third, fourth):
            await episode.close()
        with pytest.raises(ResetNeeded):
            await first.step(call("submit"))

    asyncio.run(play())


def test_closing_a_pool_ends_its_calls_and_leaves_another_pool_connected(pool):
    async def play():
        with EpisodePool(1, **SETTINGS) as other:
            episode = await other.open(**ROW)
            calls = [bash(episode, "sleep 300"), other.open(**ROW)]
            waiting = asyncio.gather(*calls, return_exceptions=True)
            await asyncio.sleep(0)
        assert [str(error) for error in await waiting] == ["This pool is closed."] * 2
        await episode.close()
        with pytest.raises(RuntimeError, match="closed"):
            await other.open(**ROW)

    asyncio.run(play())
    assert ray.is_initialized()


@pytest.mark.parametrize("bad", [{"size": 0}, {"workers": 0}, {"tools": ["rm"]}])
def test_a_pool_refuses_bad_arguments(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        EpisodePool(**bad)


def test_tasks_are_rows_seed_by_seed():
    rows = tasks(ENV, seeds=[7, 2], split="test", difficulty=["easy", "hard"])
    assert rows == [
        {"env": ENV, "split": "test", "difficulty": level, "seed": seed}
        for seed in (7, 2)
        for level in ("easy", "hard")
    ]
    assert {"env": ENV, "split": "train", "difficulty": "hard", "seed": 999} in tasks()


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ({"envs": "Nope-v0"}, "There is no env"),
        ({"difficulty": ["easy", "brutal"]}, "brutal"),
        ({"difficulty": []}, "at least one"),
        ({"seeds": [1, 1]}, "repeat"),
    ],
)
def test_tasks_refuses_bad_arguments(bad, reason):
    with pytest.raises(ValueError, match=reason):
        tasks(**bad)


def test_trl_finds_the_tools_and_nothing_else(pool):
    rollout = environment_factory(pool, ENV)()
    public = {name for name in dir(rollout) if not name.startswith("_")}
    assert public == {"reset", "get_reward", *(tool["name"] for tool in pool.tools)}
    for tool in pool.tools:
        method = getattr(rollout, tool["name"])
        assert inspect.iscoroutinefunction(method)
        assert list(inspect.signature(method).parameters) == list(tool["parameters"]["properties"])


def test_trl_rollouts_are_submitted_for_and_reused(pool):
    rollout = environment_factory(pool)()

    async def solve_without_submitting(task):
        script = solve(None, {"task": task})
        action = next(script)
        while action["name"] != "submit":
            text = await getattr(rollout, action["name"])(**action["arguments"])
            action = script.send(dict.fromkeys(CHANNELS, text))

    asyncio.run(solve_without_submitting(rollout.reset(**ROW, prompt=[], note="ignored")))
    assert asyncio.run(rollout.get_reward()) == 1.0

    rollout.reset(**ROW)
    assert "unknown argument 'self'" in asyncio.run(rollout.bash(self="ls"))
    assert asyncio.run(rollout.submit()) == f"Submitted.\n{OVER}"
    assert asyncio.run(rollout.bash(command="ls")) == OVER
    assert asyncio.run(rollout.get_reward()) == 0.0


def test_trl_refuses_too_large_a_batch_and_gives_no_reward_after_a_loss(pool):
    factory = environment_factory(pool)
    first, second, third = factory(), factory(), factory()
    for rollout in (first, second, first):  # A reset gives up the episode before it.
        rollout.reset(**ROW)
    with pytest.raises(ValueError, match="more rollouts than the pool's size"):
        third.reset(**ROW)
    os.kill(first._episode.info["pid"], signal.SIGKILL)
    assert asyncio.run(first.bash(command="ls")).endswith(OVER)
    assert [asyncio.run(each.get_reward()) for each in (first, second)] == [None, None]


def test_an_episode_is_forked_into_another_place(pool):
    async def branch():
        async with await pool.open(**ROW) as trunk:
            await bash(trunk, "echo shared > note")
            async with await pool.fork(await trunk.snapshot()) as fork:
                await bash(fork, "echo own >> note")
                return await bash(trunk, "cat note"), await bash(fork, "cat note"), fork.info

    trunk, fork, info = asyncio.run(branch())
    assert (trunk, fork, info["steps"], info["seed"]) == ("shared", "shared\nown", 3, 1)
