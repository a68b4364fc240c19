"""Scoring an agent on many seeds, into a folder that can be resumed."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stripe_gym.agent import AgentFactory, PaidFactory
from stripe_gym.env import whole_number
from stripe_gym.rollout import dispatch
from stripe_gym.rollout.plan import Plan
from stripe_gym.rollout.play import describe
from stripe_gym.rollout.results import result_line, versions
from stripe_gym.rollout.spending import Ledger, Spent, check_cap
from stripe_gym.runs.folder import EpisodeKey, Json, RunError, RunFolder
from stripe_gym.runs.task_settings import graded_on

DEFAULT_CONCURRENCY = 8


@dataclass(frozen=True)
class Evaluation:
    """Arrays have the shape (envs, seeds, runs). Lists hold the same episodes, flattened."""

    envs: list[str]
    seeds: list[int]
    scores: NDArray[np.float64]  # NaN for an infrastructure error.
    success: NDArray[np.bool_]
    steps: NDArray[np.int64]
    results: list[Json]
    trajectories: list[Json | None]  # ATIF. None if the episode was lost with its worker.


def evaluate(
    envs: str | Iterable[str],
    agent: AgentFactory,
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    concurrency: int | None = None,
    actor_options: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
    **settings: Any,
) -> Evaluation:
    """Plays every seed `runs` times in every env.

    `settings` are `seeds`, `runs`, `suite`, `env_wrappers` and the arguments of `gym.make`.
    `workers` is the number of Ray actors; 0 plays one episode at a time in this process.
    `concurrency` is the number of episodes that run at once, over all workers.
    `max_cost` is in US dollars, for the whole run. Reaching it raises `CapReached`.
    """
    plan = Plan.make(envs, **settings)
    with tempfile.TemporaryDirectory() as scratch:
        folder = RunFolder(out or scratch)
        run(plan, agent, folder, workers, concurrency, actor_options, max_cost=max_cost)
        by_key = {EpisodeKey.of(result): result for result in folder.results()}
        results = [by_key[key] for key in plan.episodes()]
        trajectories = [folder.trajectory(result) for result in results]

    def array(name: str, dtype: type) -> NDArray[Any]:
        values: NDArray[Any] = np.array([result[name] for result in results], dtype)
        return values.reshape(len(plan.recipes), len(plan.seeds), plan.runs)

    arrays = array("score", float), array("success", bool), array("steps", int)
    return Evaluation(list(plan.recipes), plan.seeds, *arrays, results, trajectories)


def run(
    plan: Plan,
    agent: AgentFactory,
    folder: RunFolder,
    workers: int | None = None,
    concurrency: int | None = None,
    actor_options: Mapping[str, Any] | None = None,
    on_result: Callable[[Json], None] = lambda result: None,
    retry_infra_errors: bool = False,
    max_cost: float | None = None,
    on_spending: Callable[[Spent], None] = lambda spent: None,
    beside: Sequence[RunFolder] = (),
) -> None:
    """Plays the episodes of `plan` that `folder` does not have yet.

    `on_result` hears of every result, those from before a resumption too.
    What the runs `beside` this one have spent counts towards `max_cost`.
    """
    if workers is not None:
        workers = whole_number("workers", workers, range(100_001))
    if concurrency is None:
        concurrency = max(DEFAULT_CONCURRENCY, workers or 0)
    concurrency = whole_number("concurrency", concurrency, range(1, 100_001))
    check_cap(max_cost, agent)
    name, agent_settings = describe(agent)
    with folder.locked():
        folder.begin(
            {"agent": name, "agent_settings": agent_settings, **plan.settings(), **versions()}
        )
        backend = plan.backend()
        if others := set(map(graded_on, folder.results())) - {backend.name}:
            raise RunError(
                f"{folder.path} was regraded with --backend {others.pop()}. Before it can go on, "
                f"`stripe-gym regrade {folder.path}` must bring it back."
            )
        ledger = None
        if isinstance(agent, PaidFactory):
            ledger = Ledger(folder, agent, max_cost, on_spending, beside)
        kept = [
            result
            for result in folder.results()
            if result["outcome"] == "graded" or not retry_infra_errors
        ]
        for result in folder.results():
            folder.remove_checkpoint(EpisodeKey.of(result))  # A crash may have left it.
        folder.replace_results(kept)  # This also drops a line that a crash cut short.
        done = set(map(EpisodeKey.of, kept))
        for result in kept:
            on_result(result)
        if not (left := [key for key in plan.episodes() if key not in done]):
            return
        if ledger:
            ledger.permit()
        if workers == 0:
            finished = dispatch.run_here(left, plan.recipes, agent, folder, ledger)
        else:
            finished = dispatch.run_on_ray(
                left, plan.recipes, agent, folder, workers, concurrency, actor_options, ledger
            )
        with backend.in_use(), closing(finished):
            for key, played in finished:
                result = result_line(plan, key, name, played)
                folder.add(result, *((played.trajectory, played.state) if played else (None, None)))
                on_result(result)
