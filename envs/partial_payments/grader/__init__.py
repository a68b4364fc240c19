"""Runs the submitted app on a new database and account, and buys from it in a browser."""

from stripe_gym.envs.common.accounts import account_as_at_reset
from stripe_gym.envs.partial_payments.grader.journey import Journey
from stripe_gym.envs.partial_payments.grader.orders import draw_orders
from stripe_gym.envs.partial_payments.grader.own_purchase import has_own_purchase
from stripe_gym.envs.partial_payments.grader.sheet import Sheet
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.grading import launch
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot


def grade(saas: Saas, terms: Terms, snapshot: Snapshot) -> list[Check]:
    sheet = Sheet(terms.rules)
    orders = draw_orders(saas, terms, snapshot.instance.random("grader"))
    with Trial(account_as_at_reset(saas.account, snapshot), snapshot.workspace) as trial:
        is_tried = has_own_purchase(trial, saas, Account.from_json(snapshot.account))
        sheet.note("own_purchase", is_tried, "No team in the database has paid all its Checkouts.")
        # The later of two values counts, so variables that the agent added are kept.
        trial.write(".env", (trial.read(".env") or b"") + b"\n" + saas.files[".env"].encode())
        started = launch(trial, saas, reset=True)
        if started.ok:
            Journey(trial, saas, terms, sheet, *orders).run()
        else:
            sheet.stopped_by = f"The app did not start: {started.output}"
    return sheet.checks()
