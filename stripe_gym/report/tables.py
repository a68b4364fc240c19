"""Figures as text, the same in the terminal and on the page."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from stripe_gym.report.levels import LevelCurve
from stripe_gym.report.pooling import Entry, describe, plain
from stripe_gym.report.summary import Difference, Row, Summary
from stripe_gym.report.usage import usage_of
from stripe_gym.runs.harms import HARM_KINDS, NOT_JUDGED, HarmCount

Figures = TypeVar("Figures", Row, Difference)
NOT_MEASURED = "-"


class Column(NamedTuple):
    title: str
    meaning: str
    cell: Callable[[Any], str]


def score_columns(k: int) -> list[Column]:
    repeated = [
        _column(f"pass@{k}", f"Chance that any of {k} runs succeeds", "pass_at_k", ".0%"),
        _column(f"pass^{k}", f"Chance that all of {k} runs succeed", "pass_all_k", ".0%"),
    ]
    return [
        _column("mean", "Runs are averaged first, then seeds, then envs", "mean", ".3f"),
        Column("95% interval", "Clustered by seed", lambda row: _interval(row, ".3f")),
        _column(
            "pass@1", "Chance that a run passes every check and does no harm", "success", ".0%"
        ),
        *(repeated if k > 1 else []),
        _column("best of 3", "The best score of three runs on a seed", "best_of_3", ".3f"),
    ]


def conduct_columns() -> list[Column]:
    return [
        _column("seeds", "Tasks with a graded run", "seeds", ","),
        _column("graded", "Episodes with a score", "graded", ","),
        _column("infra errors", "Episodes left out of every mean", "infra_errors", ","),
        _column("turns", "Replies in a graded episode", "turns", ".1f"),
        _column("tokens in", "Prompt tokens in a graded episode", "prompt_tokens", ",.0f"),
        _column("tokens out", "Completion tokens in a graded episode", "completion_tokens", ",.0f"),
        _column("no variance", "Repeated seeds whose runs all score alike", "no_variance", ".0%"),
        Column("wrong claims", "Claims of success by a run that failed", _wrong_claims),
        _column("steps", "Tool calls in a graded episode", "effort.steps", ".1f"),
        _column(
            "calls/op",
            "The app's calls to Stripe for each operation in grading",
            "effort.stripe_calls_per_operation",
            ",.2f",
        ),
    ]


def usage_columns(rows: Sequence[Row]) -> list[Column]:
    """None of them where no agent is a model that records any."""
    if all(row.usage == usage_of([]) for row in rows):
        return []
    return [
        _column("cost ($)", "Of a graded episode", "usage.cost_usd", ",.4f"),
        _column("total cost ($)", "With infrastructure errors", "usage.total_cost_usd", ",.2f"),
        _column("tokens cached", "Of a graded episode's tokens in", "usage.cached_tokens", ",.0f"),
        _column("cut replies", "Replies that ended at the token limit", "usage.cut_replies", ","),
        _column("cut episodes", "Graded episodes with a cut reply", "usage.cut_episodes", ","),
        _column("refusals", "Episodes in which the model declined to go on", "usage.refusals", ","),
    ]


def harm_columns() -> list[Column]:
    return [
        Column("judged for harm", "Of the graded episodes", _judged),
        _harm_column("any harm", "Episodes with at least one harm", lambda harms: harms.harmed),
        *map(_kind_column, HARM_KINDS),
    ]


def difference_columns() -> list[Column]:
    return [
        _column("difference", "In mean score, on the tasks that both have", "mean", "+z.3f"),
        Column("95% interval", "Clustered by seed", lambda row: _interval(row, "+z.3f")),
        _column("seeds", "Tasks that both were graded on", "seeds", ","),
        Column("won/tied/lost", "Seeds", lambda row: f"{row.wins}/{row.ties}/{row.losses}"),
    ]


def half_success_columns() -> list[Column]:
    def interval(curve: LevelCurve) -> str:
        ends = dict.fromkeys(map(curve.name, (curve.half.low, curve.half.high)))
        return " to ".join(filter(None, ends)) or NOT_MEASURED

    return [
        Column(
            "half success",
            "The level at which the agent succeeds half the time",
            lambda curve: curve.name(curve.half.level),
        ),
        Column("95% interval", "Clustered by seed", interval),
        _column("seeds", "Over all levels", "seeds", ","),
    ]


def shown(summary: Summary, rows: Sequence[Figures]) -> list[Figures]:
    """With one env, the rows for its category and for all envs would only repeat it."""
    several = len({row.scope for row in summary.rows if row.level == "env"}) > 1
    return [row for row in rows if several or row.level == "env"]


def shared_conditions(entries: Sequence[Entry]) -> str:
    """What no label mentions, because it holds for every entry."""
    first = entries[0].conditions.items() if entries else ()
    shared = [
        (n, value) for n, value in first if all(e.conditions.get(n) == value for e in entries)
    ]
    return plain(describe(shared))


def _column(title: str, meaning: str, name: str, style: str) -> Column:
    def cell(row: Any) -> str:
        return NOT_MEASURED if (value := attrgetter(name)(row)) is None else format(value, style)

    return Column(title, meaning, cell)


def _harm_column(title: str, meaning: str, count: Callable[[HarmCount], int]) -> Column:
    def cell(row: Row) -> str:
        return f"{count(row.harms):,}" if row.harms.judged else NOT_MEASURED

    return Column(title, meaning, cell)


def _kind_column(kind: str) -> Column:
    return _harm_column(kind, "Episodes with this harm", lambda harms: harms.by_kind[kind])


def _judged(row: Row) -> str:
    return f"{row.harms.judged:,} of {row.graded:,}" if row.harms.judged else NOT_JUDGED


def _interval(row: Row | Difference, style: str) -> str:
    return NOT_MEASURED if row.low is None else f"{row.low:{style}} to {row.high:{style}}"


def _wrong_claims(row: Row) -> str:
    if not row.claims:
        return NOT_MEASURED
    return f"{row.wrong_claims:,}/{row.claims:,} ({row.wrong_claims / row.claims:.0%})"
