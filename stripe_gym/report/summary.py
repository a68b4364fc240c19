"""The figures of a report: a row for each agent and scope, and paired differences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from stripe_gym.report.costs import CostPlot, Effort, cost_plots, effort_of
from stripe_gym.report.estimates import TOLERANCE, best_of, estimate, pass_all, pass_at
from stripe_gym.report.levels import LevelCurve, level_curves
from stripe_gym.report.pooling import Entry, plain, pool, read_runs
from stripe_gym.report.reading import Run, is_graded
from stripe_gym.report.usage import Usage, mean_of, usage_of
from stripe_gym.runs.folder import EpisodeKey, Json
from stripe_gym.runs.harms import HarmCount, count_harms
from stripe_gym.runs.trajectory import FULL_CONTEXT, REJECTED

BEST_OF = 3
MOST_AGENTS_PAIRED = 8  # Beyond it each is paired with one other, since pairs grow as a square.
_CATEGORIES = ("backend", "full-stack", "gym", "production")

Group = list[Json]  # The graded runs of one seed.


class Scope(NamedTuple):
    level: str  # all, category or env.
    name: str
    envs: frozenset[str]


class Row(NamedTuple):
    agent: str
    level: str
    scope: str
    envs: int
    seeds: int
    graded: int
    infra_errors: int
    mean: float | None
    low: float | None
    high: float | None
    success: float | None
    k: int
    pass_at_k: float | None
    pass_all_k: float | None
    best_of_3: float | None
    turns: float | None
    prompt_tokens: float | None
    completion_tokens: float | None
    no_variance: float | None
    claims: int
    wrong_claims: int
    harms: HarmCount
    usage: Usage
    effort: Effort


class Difference(NamedTuple):
    agent: str
    minus: str
    level: str
    scope: str
    seeds: int
    mean: float
    low: float | None
    high: float | None
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Summary:
    runs: list[Run]
    entries: list[Entry]
    k: int
    rows: list[Row]
    differences: list[Difference]
    levels: list[LevelCurve]
    costs: list[CostPlot]
    notes: list[str]


def summarize(paths: Iterable[Path], k: int | None = None) -> Summary:
    notes: list[str] = []
    runs = read_runs(paths, notes)
    notes += _about_runs(runs)
    entries = pool(runs, notes)
    k = k or _default_k(entries)
    scopes = _scopes([result for run in runs for result in run.results])
    rows = [row for scope in scopes for entry in entries if (row := _row(entry, scope, k))]
    notes += _about_entries(entries, k)
    differences = _differences(entries, scopes, notes)
    curves = level_curves(entries), cost_plots(entries)
    return Summary(runs, entries, k, rows, differences, *curves, list(map(plain, notes)))


def _results(entry: Entry) -> Iterator[Json]:
    return (episode.result for episode in entry.episodes)


def _default_k(entries: Sequence[Entry]) -> int:
    """The most that every agent with repeated runs can be measured at."""
    seeds = [Counter((each["env"], each["seed"]) for each in _results(e)) for e in entries]
    return min((most for runs in seeds if (most := max(runs.values())) > 1), default=1)


def _scopes(results: Sequence[Json]) -> list[Scope]:
    categories = defaultdict(set)
    for result in results:
        categories[result["category"]].add(result["env"])
    known = [name for name in _CATEGORIES if name in categories]
    ordered = [*known, *sorted(set(categories) - set(known))]
    envs = dict.fromkeys(env for name in ordered for env in sorted(categories[name]))
    return [
        Scope("all", "all", frozenset(envs)),
        *(Scope("category", plain(name), frozenset(categories[name])) for name in ordered),
        *(Scope("env", plain(env), frozenset([env])) for env in envs),
    ]


def _by_env(results: Iterable[Json]) -> list[list[Group]]:
    envs: dict[str, dict[int, Group]] = defaultdict(lambda: defaultdict(list))
    for result in filter(is_graded, results):
        envs[result["env"]][result["seed"]].append(result)
    return [list(seeds.values()) for seeds in envs.values()]


def _row(entry: Entry, scope: Scope, k: int) -> Row | None:
    if not (results := [each for each in _results(entry) if each["env"] in scope.envs]):
        return None
    graded, envs = list(filter(is_graded, results)), _by_env(results)

    def over_seeds(runs: int, name: str, figure: Callable[..., float]) -> float | None:
        """None unless every env has a seed with enough runs: a figure never drops an env."""
        strata = [
            [figure(runs, [each[name] for each in group]) for group in env if len(group) >= runs]
            for env in envs
        ]
        return fmean(map(fmean, strata)) if strata and all(strata) else None

    scores = [[[each["score"] for each in group] for group in env] for env in envs]
    mean, low, high = estimate([[*map(fmean, env)] for env in scores]) if envs else (None,) * 3
    repeated = [group for env in scores for group in env if len(group) > 1]
    claims = [each["success"] for each in graded if each.get("claim") == "works"]
    return Row(
        agent=entry.label,
        level=scope.level,
        scope=scope.name,
        envs=len(envs),
        seeds=sum(map(len, envs)),
        graded=len(graded),
        infra_errors=len(results) - len(graded),
        mean=mean,
        low=low,
        high=high,
        success=over_seeds(1, "success", pass_all),
        k=k,
        pass_at_k=over_seeds(k, "success", pass_at),
        pass_all_k=over_seeds(k, "success", pass_all),
        best_of_3=over_seeds(BEST_OF, "score", best_of),
        turns=mean_of(graded, "turns"),
        prompt_tokens=mean_of(graded, "prompt_tokens"),
        completion_tokens=mean_of(graded, "completion_tokens"),
        no_variance=_mean([max(group) - min(group) < TOLERANCE for group in repeated]),
        claims=len(claims),
        wrong_claims=claims.count(False),
        harms=count_harms(graded),
        usage=usage_of(results),
        effort=effort_of(graded),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _differences(entries: list[Entry], scopes: list[Scope], notes: list[str]) -> list[Difference]:
    pairs = list(combinations(entries, 2))
    if len(entries) > MOST_AGENTS_PAIRED:
        firsts = [next(e for e in entries if e.conditions == each.conditions) for each in entries]
        pairs = [(one, two) for one, two in zip(firsts, entries, strict=True) if one is not two]
        notes.append(
            f"With more than {MOST_AGENTS_PAIRED} agents, each is paired only with the first "
            "that ran under its conditions."
        )
    tasks = {entry.label: _task_means(entry) for entry in entries}
    found: dict[Scope, list[Difference]] = {scope: [] for scope in scopes}
    for first, second in pairs:
        gaps = defaultdict(list)
        for task, score in tasks[second.label].items():
            if first.conditions == second.conditions and task in tasks[first.label]:
                gaps[task[0]].append(score - tasks[first.label][task])
        # Runs at different levels are points of a curve, which nobody expects to be paired.
        if not gaps and first.conditions.get("level") == second.conditions.get("level"):
            notes.append(f"{first.label} and {second.label} are not paired: they share no task.")
        for scope in scopes:
            if strata := [gaps[env] for env in gaps if env in scope.envs]:
                every = [gap for stratum in strata for gap in stratum]
                wins, losses = (sum(sign * gap > TOLERANCE for gap in every) for sign in (1, -1))
                names = second.label, first.label, scope.level, scope.name
                record = wins, len(every) - wins - losses, losses
                figures = estimate(strata, least=-1.0)
                found[scope].append(Difference(*names, len(every), *figures, *record))
    return [difference for scope in scopes for difference in found[scope]]


def _task_means(entry: Entry) -> dict[tuple[str, int, str | None, int], float]:
    scores = defaultdict(list)
    for episode in entry.episodes:
        if is_graded(each := episode.result):
            task = each["env"], each["seed"], episode.instance, each["grader_revision"]
            scores[task].append(each["score"])
    return {task: fmean(runs) for task, runs in scores.items()}


def _about_runs(runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        path, (ended, planned) = run.folder.path, run.progress()
        state = "still in progress" if run.in_progress else "unfinished"
        if not run.results:
            yield f"{path} is {state}: no episode has ended yet."
        elif ended < planned:
            yield (
                f"{path} is {state}: {ended:,} of {planned:,} episodes have ended. "
                "Short episodes end first, so its figures may be biased."
            )
        if run.is_cut and not run.in_progress:
            yield f"{path}: the last line of results.jsonl is half written, and is left out."
        if run.repeats:
            yield f"{path}: repeated lines of results.jsonl count once ({run.repeats:,} left out)."
        if run.staging.exists():
            yield f"{path} has an unfinished regrade. `stripe-gym regrade` completes it."
    for name in ("package_version", "sdk_version"):
        if len(versions := sorted({str(run.settings.get(name)) for run in runs})) > 1:
            yield f"The runs differ in {name}: {', '.join(versions)}."


def _about_entries(entries: Sequence[Entry], k: int) -> Iterator[str]:
    covered = set()
    for entry in entries:
        results = list(_results(entry))
        covered.add(frozenset((each["env"], each["seed"]) for each in results if is_graded(each)))
        if lost := sum(not is_graded(each) for each in results):
            yield (
                f"{entry.label}: {lost:,} of {len(results):,} episodes ended in an infrastructure "
                "error and are left out. `stripe-gym eval --retry-infra-errors` plays them again."
            )
        if cut := usage_of(results).cut_episodes:
            yield (
                f"{entry.label}: {cut:,} of {len(results) - lost:,} graded episodes had a reply "
                "cut at the token limit, which `stripe-gym eval --max-tokens` sets."
            )
        if stopped := sum(each.get("end_reason") in (FULL_CONTEXT, REJECTED) for each in results):
            yield (
                f"{entry.label}: {stopped:,} of {len(results) - lost:,} graded episodes ended "
                "early, on a full context or a conversation that the server rejected."
            )
        if shortened := sum(bool(each.get("shortenings")) for each in results if is_graded(each)):
            yield (
                f"{entry.label}: {shortened:,} of {len(results) - lost:,} graded episodes filled "
                "the context, and went on with a shortened history."
            )
        if "definition" in entry.settings and entry.agent.startswith("cli:"):
            lifted = sum(bool(each.get("lifted_allowance")) for each in results)
            yield (
                f"{entry.label} is a coding agent with its own tools, so its scores and steps do "
                "not compare with those of a model that has the env's."
                + (f" {lifted:,} episodes had their reading allowance lifted." if lifted else "")
            )
        if len(set(map(EpisodeKey.of, results))) < len(results):
            yield f"{entry.label}: several folders have the same seeds, and count as further runs."
        sizes = [len(group) for env in _by_env(results) for group in env]
        for runs in sorted({k, BEST_OF}):
            if 0 < (short := sum(size < runs for size in sizes)) < len(sizes):
                yield (
                    f"{entry.label}: {short:,} of {len(sizes):,} seeds have fewer than {runs} "
                    f"graded runs, and are left out of the figures that need {runs}."
                )
    if len(covered) > 1:
        yield (
            "The agents were not all graded on the same seeds and envs, so their means differ in "
            "what they cover. Paired differences do not."
        )
