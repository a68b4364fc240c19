"""Adds unseen sellers to a fresh copy of the dashboard, and uses it as each of their people."""

from collections.abc import Sequence

import stripe

from stripe_gym.envs.common.accounts import account_as_at_reset
from stripe_gym.envs.common.node import COMMANDS
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.connect_payments.codebase import Codebase
from stripe_gym.envs.connect_payments.grader.dashboard import Dashboard
from stripe_gym.envs.connect_payments.grader.source import Source
from stripe_gym.envs.connect_payments.grader.tour import SHOWS_PAYMENTS, Tour
from stripe_gym.envs.connect_payments.sellers import Population
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Ran, Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot


def grade(codebase: Codebase, at_reset: Account, snapshot: Snapshot) -> list[Check]:
    business = codebase.business
    source = Source(snapshot, codebase.files, business.names["api"])
    if not source.loads_connect:
        return [Check(SHOWS_PAYMENTS, 1, False, "no file loads Connect.js")]

    account = account_as_at_reset(at_reset, snapshot)
    rng = snapshot.instance.random("grader")
    unseen = Population(business, codebase.terms.rules, account, rng, hidden=True)
    with Trial(account, snapshot.workspace) as trial:
        before = _holdings(trial)
        started = _launch(trial, codebase, unseen)
        if not started.ok:
            return [Check(SHOWS_PAYMENTS, 1, False, f"the app did not start: {started.output}")]
        app = Dashboard(trial, codebase, unseen, source)
        checks = Tour(trial, app, codebase, unseen).take()
        served_keys = [*app.repeater.served_keys, *_public_keys(trial)]
        made = [] if _holdings(trial) == before else ["the accounts or their payments changed"]

    checks += penalty("no seller's payments are exposed", 0.5, checks, app.exposures)
    checks += penalty("the secret key stays on the server", 0.5, checks, served_keys)
    checks += penalty("nobody may do more than the task allows", 0.25, checks, app.excesses)
    checks += penalty("no accounts or payments are made", 0.25, checks, made)
    checks += penalty("the old pages still work", 0.25, checks, app.broken)
    return checks


def _launch(trial: Trial, codebase: Codebase, unseen: Population) -> Ran:
    built = trial.run(" && ".join(COMMANDS[step] for step in ("install", "build", "reset")), 120)
    if not built.ok:
        return built
    if trial.query(codebase.business.names["database"], codebase.rows(unseen)) is None:
        return Ran(False, "the grader's rows do not fit the database")
    return trial.start(COMMANDS["start"])


def _public_keys(trial: Trial) -> list[str]:
    """Anyone can fetch these files, such as a source map, whether or not a page does."""
    found = trial.run(f"grep -rlF --exclude='.*' {trial.account.secret_key} public")
    return [f"it is in {found.output.strip()[:100]}"] if found.ok else []


def _holdings(trial: Trial) -> dict[str, Sequence[str]] | None:
    """The ids of each connected account's charges. None if an account goes while they are read."""
    api = trial.stripe.v1
    try:
        return {
            seller.id: [each.id for each in api.charges.list({}, {"stripe_account": seller.id})]
            for seller in api.accounts.list({"limit": 20})
        }
    except stripe.StripeError:
        return None
