"""Each agent's success against level, over all of its runs of an env."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from stripe_gym.report.estimates import Estimate, estimate
from stripe_gym.report.half_success import ABOVE, BELOW, HalfSuccess, half_success
from stripe_gym.report.pooling import Entry, Episode, joined, plain
from stripe_gym.report.reading import is_graded
from stripe_gym.runs.task_settings import settings_of


class Point(NamedTuple):
    level: int
    seeds: int
    success: Estimate


class LevelCurve(NamedTuple):
    env: str
    agent: str
    seeds: int
    points: list[Point]
    half: HalfSuccess

    def name(self, level: float | None) -> str | None:
        if level in (ABOVE, BELOW):
            first, last = self.points[0].level, self.points[-1].level
            return f"above {last}" if level == ABOVE else f"below {first}"
        return None if level is None else f"{level:.1f}" if isinstance(level, float) else str(level)


def level_of(episode: Episode) -> int | None:
    result = episode.result
    level: Any = settings_of(result, episode.run.settings).get("level", result.get("level"))
    # A tool such as pandas saves 7 as 7.0.
    is_whole = type(level) in (int, float) and abs(level) < 2**31 and level == int(level)
    return int(level) if is_whole else None


def level_curves(entries: Sequence[Entry]) -> list[LevelCurve]:
    """In an env that has levels, a difficulty only picks one of them."""

    def counts(episode: Episode) -> bool:
        return is_graded(episode.result) and level_of(episode) is not None

    curves = []
    for agent in joined(entries, ("level", "difficulty"), counts):
        envs = defaultdict(list)
        for episode in agent.episodes:
            envs[episode.result["env"]].append(episode)
        curves += [_curve(plain(env), agent.label, episodes) for env, episodes in envs.items()]
    return sorted(curves, key=lambda curve: curve.env)


def _curve(env: str, agent: str, episodes: Sequence[Episode]) -> LevelCurve:
    runs: dict[int, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for episode in episodes:
        runs[episode.result["seed"]][level_of(episode) or 0].append(episode.result["success"])
    seeds = [{level: fmean(won) for level, won in seed.items()} for seed in runs.values()]
    points = []
    for level in sorted({level for seed in seeds for level in seed}):
        shares = [seed[level] for seed in seeds if level in seed]
        points.append(Point(level, len(shares), estimate([shares])))
    return LevelCurve(env, agent, len(seeds), points, half_success(seeds))
