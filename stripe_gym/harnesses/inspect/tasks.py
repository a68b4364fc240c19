"""Inspect's entry point. Importing it registers a task for each env and each suite."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import grouped, mean, stderr

from stripe_gym.env import whole_number
from stripe_gym.harnesses.inspect import sample
from stripe_gym.registry import env_ids
from stripe_gym.rollout.plan import MAX_EPISODES, SUITES, Plan

_OPEN_AT_ONCE = 8
_REPLACED = {
    "seeds": "first_seed and episodes",  # Inspect reads `5:10` as YAML, where it is 310.
    "runs": "--epochs",
    "suite": "the suite's own task",
}


def _task(plan: Plan) -> Task:
    samples = [
        # The set-up puts the task's text in place of the input, since making a task can be slow.
        Sample(
            input=f"{env}, seed {seed}",
            id=f"{env}-{seed}",
            metadata={"env": env, "seed": seed, **plan.about(env)},
        )
        for seed in plan.seeds
        for env in plan.recipes
    ]
    by_env = [grouped(mean(), "env", all=False)] if plan.suite else []
    return Task(
        samples,
        setup=sample.opening(plan),
        solver=sample.play(),
        scorer=sample.grader(),
        cleanup=sample.close_episode,
        metrics=[mean(), stderr(), *by_env],
        fail_on_error=False,
        max_samples=_OPEN_AT_ONCE,
    )


def _register_env(env: str) -> None:
    def env_task(first_seed: int = 0, episodes: int = 10, **arguments: Any) -> Task:
        """`arguments` are those of `gym.make`."""
        if unfit := [name for name in _REPLACED if name in arguments]:
            raise ValueError(f"In place of {unfit[0]}, use {_REPLACED[unfit[0]]}.")
        first = whole_number("first_seed", first_seed, range(2**63))
        count = whole_number("episodes", episodes, range(1, MAX_EPISODES + 1))
        return _task(Plan.make(env, seeds=range(first, first + count), **arguments))

    task(name=env)(env_task)


def _register_suite(suite: str) -> None:
    def suite_task(**arguments: Any) -> Task:
        """A suite fixes every argument but `sandbox`, and its plan says so."""
        return _task(Plan.make("all", suite=suite, **arguments))

    task(name=suite)(suite_task)


for _env in env_ids():
    _register_env(_env)
for _suite in SUITES:
    _register_suite(_suite)
