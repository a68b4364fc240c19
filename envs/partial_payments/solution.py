"""Two solutions. Every name and number in them is in the task or the files that they read first."""

from stripe_gym.envs.common.browsing import Window
from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.node import COMMANDS
from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.partial_payments.task import PACKAGE, PartialPaymentsTask
from stripe_gym.envs.saas import playing
from stripe_gym.task import Observation, Play, call


def solve(task: PartialPaymentsTask, _: Observation) -> Play:
    """An `incomplete` subscription. Stripe holds all state, and a return or a webhook credits."""
    return _play(task, "first")


def solve_differently(task: PartialPaymentsTask, _: Observation) -> Play:
    """A sent invoice, a table of orders, and a webhook that does its work after it has answered."""
    return _play(task, "second")


def solution_files(task: PartialPaymentsTask, which: str = "first") -> dict[str, str]:
    return task.saas.placed(render_folder(PACKAGE, f"solution_files/{which}", **task.context))


def small_edits(task: PartialPaymentsTask, which: str = "first") -> str:
    """A command for the changes that need no whole file."""
    return render(PACKAGE, f"solution_files/{which}.sh.jinja", **task.context)


def _play(task: PartialPaymentsTask, which: str) -> Play:
    saas = task.saas
    yield from playing.read_code(saas)
    yield from playing.build_and_start()
    yield bash(f"cat {saas.path('client/Dashboard.jsx')}; {COMMANDS['test']}")
    yield call("search_docs", query="pay one invoice in several partial payments")
    yield call("read_doc", doc_id="guides/partial-payments")
    yield from write_files(solution_files(task, which))
    yield bash(small_edits(task, which))
    yield from playing.build_and_start()

    window, signup, plan = Window(), saas.own_signup, saas.plans[0]
    buyer = Buyer(signup.owner.email, signup.owner.name)
    yield from playing.sign_up(window, saas, signup)
    yield from playing.choose_plan(window, saas, plan)
    yield from window.pay(buyer)
    for _ in range(1, task.terms.counts[plan.code]):
        yield from window.click(task.terms.words["pay_next"])
        yield from window.pay(buyer)
    yield from window.open(saas.names["dashboard_page"])
    has_plan = yield from window.sees(f"Plan: {plan.code}")
    seen = yield bash(COMMANDS["test"])
    yield call("submit", works=has_plan and "passed" in seen["terminal"])
