"""What episodes take, and the share of them that is solved within each cost."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from stripe_gym.report.pooling import Entry, joined
from stripe_gym.report.reading import is_graded
from stripe_gym.runs.folder import Json

TICKS = 4
_COLUMNS = 500


class Effort(NamedTuple):
    """Means over the graded episodes that record them."""

    steps: float | None
    stripe_calls_per_operation: float | None


class CostCurve(NamedTuple):
    agent: str
    episodes: int  # Those that are graded, and whose cost was measured.
    solved_at: list[float]  # The cost of each success, in order.

    def within(self, cost: float) -> float:
        return bisect_right(self.solved_at, cost) / self.episodes

    def corners(self, most: float) -> list[tuple[float, float]]:
        """Of the line in a plot that ends at `most`, as fine as a page can show it."""
        last_in_column = {int(_COLUMNS * cost / most): cost for cost in self.solved_at}
        return [(cost, self.within(cost)) for cost in last_in_column.values()]


class CostPlot(NamedTuple):
    name: str
    ticks: list[float]  # From 0 to beyond the dearest success.
    curves: list[CostCurve]


def calls_per_operation(result: Json) -> float | None:
    calls, operations = result.get("stripe_calls"), result.get("operations")
    return None if calls is None or operations is None else float(calls / max(operations, 1))


def effort_of(graded: Sequence[Json]) -> Effort:
    ratios = [ratio for ratio in map(calls_per_operation, graded) if ratio is not None]
    steps = [result["steps"] for result in graded]
    return Effort(fmean(steps) if steps else None, fmean(ratios) if ratios else None)


def _tokens(result: Json) -> float | None:
    prompt, completion = result.get("prompt_tokens"), result.get("completion_tokens")
    return None if prompt is None or completion is None else float(prompt + completion)


_COSTS: dict[str, Callable[[Json], float | None]] = {
    "steps": lambda result: result["steps"],
    "tokens": _tokens,
    "US dollars": lambda result: result.get("cost_usd"),
    "Stripe calls per operation": calls_per_operation,
}


def cost_plots(entries: Sequence[Entry]) -> list[CostPlot]:
    """One for each cost that some success records. An agent's levels are taken together."""
    agents = joined(entries, ("level",), lambda episode: is_graded(episode.result))
    plots = []
    for name, cost_of in _COSTS.items():
        curves = [curve for agent in agents if (curve := _curve(agent, cost_of)).episodes]
        if dearest := [curve.solved_at[-1] for curve in curves if curve.solved_at]:
            step = _round_up(max(max(dearest) / TICKS, 1 if name == "steps" else 0.0001))
            ticks = [round(step * tick, 6) for tick in range(TICKS + 1)]
            plots.append(CostPlot(name, ticks, curves))
    return plots


def brief(cost: float) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if cost >= size:
            return f"{cost / size:g}{unit}"
    return f"{cost:g}"


def _curve(agent: Entry, cost_of: Callable[[Json], float | None]) -> CostCurve:
    results = (episode.result for episode in agent.episodes)
    known = [(cost, each["success"]) for each in results if (cost := cost_of(each)) is not None]
    return CostCurve(agent.label, len(known), sorted(cost for cost, solved in known if solved))


def _round_up(value: float) -> float:
    """To one significant digit."""
    unit = 10.0 ** math.floor(math.log10(value))
    return math.ceil(value / unit) * unit
