"""What Inspect's tasks rely on, without Inspect."""

import asyncio

import pytest
from rounds_env import DEPLOY, answer

from stripe_gym.errors import InfraError
from stripe_gym.harnesses.inspect.threaded_episode import ThreadedEpisode
from stripe_gym.rollout.plan import Plan
from stripe_gym.task import call


@pytest.fixture
def episode(rounds_env, new_processes):
    episode = ThreadedEpisode(Plan.make(rounds_env).recipes[rounds_env])
    yield episode
    asyncio.run(episode.close())
    assert not new_processes()


async def give_up_on(coroutine):
    waiting = asyncio.create_task(coroutine)
    await asyncio.sleep(0.05)
    waiting.cancel()


def test_it_is_graded_once_after_a_call_that_nobody_waited_for(episode):
    async def play():
        assert await episode.open(0) == "Round 1 of 3."
        await episode.step(answer(1))
        await episode.step(DEPLOY)
        await give_up_on(episode.step(call("bash", command="sleep 0.5")))
        info = await episode.finish()
        assert info["score"] == pytest.approx(1 / 3)
        assert (await episode.step(answer(2))).failed
        assert await episode.finish() == info

    asyncio.run(play())


def test_an_infra_error_that_was_caught_still_leaves_no_score(episode):
    async def play():
        await episode.open(0)
        await episode.step(answer("outage"))
        for ending in (episode.step(DEPLOY), episode.finish()):
            with pytest.raises(InfraError, match="no score"):
                await ending

    asyncio.run(play())


def test_a_model_that_never_got_its_task_has_no_score(episode):
    async def play():
        opening = asyncio.create_task(episode.open(0))
        await asyncio.sleep(0)
        opening.cancel()
        with pytest.raises(InfraError, match="before its episode had opened"):
            await episode.finish()

    asyncio.run(play())
