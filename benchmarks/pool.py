"""How much longer 32 pooled episodes take than one, when each runs `sleep 1`. The target is 3."""

import asyncio
import statistics
import sys
import time

from stripe_gym.rollout import EpisodePool, tasks
from stripe_gym.task import call

EPISODES = 32
ROUNDS = 5
TARGET = 3
PHASES = ("open", "sleep 1", "close")


async def seconds(pool: EpisodePool, count: int) -> dict[str, float]:
    rows = tasks("StripeCheckoutGym-v0", seeds=range(count), difficulty="easy")
    marks = [time.perf_counter()]
    episodes = await asyncio.gather(*(pool.open(**row) for row in rows))
    marks.append(time.perf_counter())
    sleep = call("bash", command="sleep 1 && echo awake")
    steps = await asyncio.gather(*(episode.step(sleep) for episode in episodes))
    marks.append(time.perf_counter())
    await asyncio.gather(*(episode.close() for episode in episodes))
    marks.append(time.perf_counter())
    if failed := [seen for seen, *_ in steps if "awake" not in seen["terminal"]]:
        raise RuntimeError(f"The command did not run: {failed[0]}")
    phases = {name: marks[n + 1] - marks[n] for n, name in enumerate(PHASES)}
    return phases | {"whole": marks[-1] - marks[0]}


async def main(pool: EpisodePool) -> bool:
    await seconds(pool, EPISODES)  # The workers start, and import the envs.
    rounds = [(await seconds(pool, 1), await seconds(pool, EPISODES)) for _ in range(ROUNDS)]
    print(f"{'median seconds':<16}{1:>8}{EPISODES:>8}{'ratio':>8}")
    ratios = {}
    for phase in (*PHASES, "whole"):
        one, many = (statistics.median(each[n][phase] for each in rounds) for n in (0, 1))
        ratios[phase] = many / one
        print(f"{phase:<16}{one:>8.2f}{many:>8.2f}{ratios[phase]:>8.2f}")
    return ratios["whole"] <= TARGET


if __name__ == "__main__":
    with EpisodePool(EPISODES) as episode_pool:
        if not asyncio.run(main(episode_pool)):
            sys.exit(f"The whole takes more than {TARGET} times as long.")
