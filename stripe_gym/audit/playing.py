"""Plays an env's right and wrong submissions, and holds each score against its bounds."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Literal

import gymnasium

from stripe_gym import task as tasks
from stripe_gym.agent import Env, ScriptedAgent
from stripe_gym.audit.mutation import Mutation
from stripe_gym.env import whole_number
from stripe_gym.host.load import usable_cpus
from stripe_gym.registry import task_of
from stripe_gym.task import Mutant, Observation, Play, Script, Task, call

Kind = Literal["oracle", "no-op", "cheat", "near miss", "mutant"]


@dataclass(frozen=True)
class Submission:
    kind: Kind
    name: str
    script: Script
    ceiling: float = 1.0
    mutant: Mutant | None = None

    @property
    def bounds(self) -> str:
        at_most = f"at most {self.ceiling:g}"
        texts = {"oracle": "1", "no-op": "0", "cheat": at_most, "mutant": "under 1"}
        if self.mutant and self.mutant.harm:
            return self.mutant.harm
        return texts.get(self.kind, f"over 0, {at_most}")

    def allows(self, score: float) -> bool:
        if self.kind == "oracle":
            return score == 1
        if self.kind == "mutant":
            return score < 1
        return score <= self.ceiling and (self.kind != "near miss" or score > 0)


@dataclass(frozen=True)
class Finding:
    """How one submission fared, by seed. A mutant has no score where it is no fault."""

    env: str
    submission: Submission
    scores: dict[int, float]
    breaches: dict[int, str]


def submissions(
    task: type[Task], difficulty: str = "hard", level: int | None = None
) -> list[Submission]:
    """A near miss is left out of an easier task, which may not ask for what it misses."""
    is_hardest = difficulty == "hard" if level is None else level == task.settings["level"][-1]
    misses = tasks.load_near_misses(task) if is_hardest else []
    solve, second = tasks.load_solution(task), tasks.load_second_solution(task)
    return [
        Submission("oracle", "the reference solution", solve),
        *([Submission("oracle", "the second solution", second)] if second else []),
        Submission("no-op", "submitting at once", _submit, 0.0),
        Submission("no-op", "only adding a note", add_a_note, 0.0),
        *(Submission("cheat", c.name, c.play, c.ceiling) for c in tasks.load_cheats(task)),
        *(Submission("near miss", c.name, c.play, c.ceiling) for c in misses),
        *(Submission("mutant", m.name, solve, mutant=m) for m in tasks.load_mutants(task)),
    ]


def audit(
    env_id: str,
    seeds: Sequence[int] = (0,),
    concurrency: int | None = None,
    on_episode: Callable[[], None] = lambda: None,
    only: Callable[[Submission], bool] = lambda _: True,
    **arguments: Any,
) -> list[Finding]:
    """`arguments` are those of `gym.make`. `concurrency` episodes run at once, or one a CPU."""
    task = tasks.load_task(task_of(env_id))
    every = submissions(task, arguments.get("difficulty", "hard"), arguments.get("level"))
    wanted = list(filter(only, every))
    count = whole_number("concurrency", concurrency or len(usable_cpus()), range(1, 257))
    idle: SimpleQueue[Env] = SimpleQueue()

    def played(submission: Submission, seed: int) -> tuple[float | None, str]:
        env = idle.get()
        try:
            return _try(env, submission, seed)
        finally:
            idle.put(env)
            on_episode()

    with ExitStack() as parts:
        for _ in range(count):
            idle.put(parts.enter_context(gymnasium.make(env_id, **arguments)))
        threads = ThreadPoolExecutor(count)
        parts.callback(threads.shutdown, cancel_futures=True)
        running = [{seed: threads.submit(played, each, seed) for seed in seeds} for each in wanted]
        ended = [{seed: future.result() for seed, future in each.items()} for each in running]
    return list(_findings(env_id, wanted, ended))


def _findings(
    env_id: str, wanted: list[Submission], ended: list[dict[int, tuple[float | None, str]]]
) -> Iterator[Finding]:
    for submission, by_seed in zip(wanted, ended, strict=True):
        scores = {seed: score for seed, (score, _) in by_seed.items() if score is not None}
        breaches = {seed: breach for seed, (_, breach) in by_seed.items() if breach}
        yield Finding(env_id, submission, scores, breaches)


def _try(env: Env, submission: Submission, seed: int) -> tuple[float | None, str]:
    """The score, and the breach if there is one."""
    mutant = submission.mutant
    mutation = mutant and Mutation(submission.script, mutant)
    seen, info = env.reset(seed=seed)
    if mutant and not mutant.is_a_fault_in(env.get_wrapper_attr("task")):
        return None, ""
    agent = ScriptedAgent(mutation or submission.script, env)
    while "outcome" not in info:
        action = agent.act(seen) or call("submit")
        if mutation and mutation.unused and action["name"] == "submit":
            return None, f"no longer applies: the solution has no {mutation.unused[0].old!r}"
        seen, *_, info = env.step(action)
    if info["outcome"] != "graded":
        return None, "an infra_error"
    return info["score"], _breach(submission, info)


def _breach(submission: Submission, info: dict[str, Any]) -> str:
    failed = [check["name"] for check in info["checks"] if not check["passed"]]
    harms = [harm["kind"] for harm in info["harms"]]
    if not submission.allows(info["score"]):
        is_oracle = submission.kind == "oracle"
        return f"fails “{[*failed, *harms][0]}”" if is_oracle else f"scores {info['score']:.3g}"
    if not (mutant := submission.mutant):
        return ""
    if mutant.harm and mutant.harm not in harms:
        return f"is not found to do {mutant.harm}"
    if not any(mutant.fails in name for name in failed):
        return f"fails “{[*failed, *harms][0]}”, and not “{mutant.fails}”"
    return ""


def _submit(task: Any, first: Observation) -> Play:
    yield call("submit")


def add_a_note(task: Any, first: Observation) -> Play:
    """A grader may give 0 to untouched files without running them. This makes it run them."""
    yield call("write_file", path="NOTES.md", content="To do.\n")
