"""The pool, the vector env, TRL's factory and an evaluation, with workers that die."""

import asyncio
import os
import signal

import gymnasium as gym
import pytest
from rounds_env import ENV, SOLUTION, oracle

from stripe_gym.rollout import EpisodePool, evaluate
from stripe_gym.tools import PRODUCTION_TOOLS, TOOLS
from stripe_gym.wrappers import StepPenalty
from stripe_gym.wrappers.trl import environment_factory

PLAIN = "StripeCheckoutGym-v0"


@pytest.fixture(autouse=True, scope="module")
def pool(rounds_env):
    """The other tests share its cluster."""
    with EpisodePool(2, workers=1, env_wrappers=[StepPenalty, with_pid()]) as opened:
        yield opened


def with_pid():
    class WithPid(gym.Wrapper):  # Local, so that it travels to the worker by value.
        def reset(self, **arguments):
            seen, info = self.env.reset(**arguments)
            return seen, info | {"pid": os.getpid()}

    return WithPid


def names(tools):
    return [tool["name"] for tool in tools]


def test_each_episode_has_its_envs_tools_and_a_lost_one_returns_nothing(pool):
    assert names(pool.tools) == names(pool.tools_for(PLAIN)) == list(TOOLS)

    async def play():
        episode = await pool.open(ENV, 0)
        assert names(episode.tools) == [*TOOLS, *PRODUCTION_TOOLS]
        pid = episode.info["pid"]
        paid = [(await episode.step(action))[1] for action in SOLUTION[:2]]
        snapshot = await episode.snapshot()
        os.kill(pid, signal.SIGKILL)
        _, reward, _, truncated, info = await episode.step(SOLUTION[2])
        assert (sum(paid) + reward, truncated, info["score"]) == (0, True, None)
        taken_back = {"score": -1 / 3, "shaping": -0.05, "step_penalty": 0.002}
        assert info["reward_components"] == pytest.approx(taken_back)
        fork = await pool.fork(snapshot, tools=["write_file", "deploy"])
        assert names(fork.tools) == ["write_file", "submit", "deploy"]
        paid += [(await fork.step(action))[1] for action in SOLUTION[2:]]
        assert sum(paid) == pytest.approx(1 - 0.007)

    asyncio.run(play())


def test_trl_can_deploy_and_refuses_an_env_whose_tools_it_lacks(pool):
    with pytest.raises(ValueError, match="Rounds-v0 needs run_in_production"):
        environment_factory(pool)().reset(ENV, 0)
    rollout = environment_factory(pool, [PLAIN, ENV])()
    assert rollout.reset(ENV, 0, rounds=2) == "Round 1 of 2."
    asyncio.run(rollout.write_file(path="answer", content="1"))
    assert asyncio.run(rollout.deploy()) == "Round 2 of 2."
    assert asyncio.run(rollout.get_reward()) == 0.497


def test_a_vector_env_takes_back_only_the_lost_episodes_rewards():
    envs = gym.make_vec(ENV, num_envs=2, workers=1, env_wrappers=[with_pid()])
    assert "deploy" in names(envs.tools)
    pid = envs.reset(seed=0)[1]["pid"][0]
    steps = zip(SOLUTION[:3], [*SOLUTION[:2], SOLUTION[-1]], strict=True)
    returns = sum(envs.step(list(actions))[1] for actions in steps)
    os.kill(pid, signal.SIGKILL)
    returns += envs.step([SOLUTION[3]] * 2)[1]
    envs.close()
    assert returns.tolist() == pytest.approx([0, 1 / 3])


@pytest.mark.parametrize("rounds", [1, pytest.param(3, marks=pytest.mark.acceptance)])
def test_an_episode_outlives_a_dead_worker_in_every_round(tmp_path, rounds):
    def mortal(env):
        agent = oracle(env)
        act = agent.act

        def dying(seen):
            mark = tmp_path / seen["task"]
            if not seen["task"].startswith("Round 1") and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return act(seen)

        agent.act = dying
        with (tmp_path / "starts").open("a") as starts:
            print(env.unwrapped._episode.steps, file=starts)
        return agent

    done = evaluate(ENV, mortal, seeds=[0], workers=1, out=tmp_path / "run", rounds=rounds)
    assert (tmp_path / "starts").read_text().split() == ["0", "2", "4", "6"][: rounds + 1]
    assert (done.scores.item(), done.steps.item()) == (1, 2 * rounds + 1)
    assert done.trajectories[0]["extra"]["return"] == pytest.approx(1)
