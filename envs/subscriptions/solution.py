"""Two correct solutions: one on Stripe's billing features, and one that does its own sums."""

from typing import Any

from stripe_gym.envs.common.steps import bash, start_server
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.subscriptions.grader import START
from stripe_gym.envs.subscriptions.plans import Plan
from stripe_gym.envs.subscriptions.task import SubscriptionTask
from stripe_gym.task import Observation, Play, call


def solve(task: SubscriptionTask, _: Observation) -> Play:
    yield from _write_and_try(source(task, "reference"))


def solve_differently(task: SubscriptionTask, _: Observation) -> Play:
    yield from _write_and_try(source(task, "by_schedule"))


def source(task: SubscriptionTask, name: str, **changes: Any) -> str:
    """A program from `solution_files/`. It is given the plans' terms, as the task states them."""
    context = task.context | {"built": task.plans, "as_plain": [], "terms": _terms} | changes
    return render(__package__, f"solution_files/{name}.py.jinja", **context)


def _terms(plan: Plan) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in vars(plan).items()).replace("'", '"')


def _write_and_try(billing: str) -> Play:
    yield bash("ls . scripts && cat README.md")
    yield bash("cat app.py billing.py core.py schema.sql")
    yield call("write_file", path="billing.py", content=billing)
    yield start_server(START)
    seen = yield bash("python smoke_test.py")
    yield call("submit", works="OK" in seen["terminal"].splitlines())
