"""Builds the submitted app, visits it as new customers, and reads Stripe and the database."""

from collections.abc import Mapping, Sequence

from stripe_gym.envs.common.accounts import account_as_left
from stripe_gym.envs.embedded_checkout.grader.sheet import Sheet
from stripe_gym.envs.embedded_checkout.grader.visits import Visits
from stripe_gym.envs.embedded_checkout.start import OldCode
from stripe_gym.envs.embedded_checkout.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.grading import harm_to_old_teams, launch, team_rows
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

# Work in these folders alone cannot change what the app's pages do.
_INERT = ("db/", "dist/", "scripts/", "tests/")


def grade(
    saas: Saas,
    terms: Terms,
    old_codes: Sequence[OldCode],
    starter: Mapping[str, str],
    snapshot: Snapshot,
) -> list[Check]:
    sheet = Sheet(terms)
    if _is_untouched(starter, snapshot):
        sheet.stopped_by = "the app is unchanged"
        return sheet.checks()
    account = account_as_left(snapshot)
    account.forget_events()
    buyers = embedded_buyers(account)
    with Trial(account, snapshot.workspace) as trial:
        if not (launched := launch(trial, saas)).ok:
            sheet.stopped_by = f"the app did not start: {launched.output[-200:]}"
            return sheet.checks()
        rows = team_rows(trial, saas)
        is_tried = any(email in buyers or row.customer in buyers for email, row in rows.items())
        sheet.note("own_purchase", is_tried, "No team in the database has used embedded Checkout.")
        visits = Visits(trial, saas, terms, sheet, snapshot.instance.random("grader"))
        sheet.stopped_by = visits.make(old_codes)
        sheet.harm("bystanders", *harm_to_old_teams(trial, saas))
    return sheet.checks()


def embedded_buyers(account: Account) -> list[str]:
    """The customer ids and email addresses of those who have subscribed in embedded Checkout."""
    return [
        name
        for session in account.all("checkout.session")
        if session["ui_mode"] == "embedded_page" and session["subscription"]
        for name in (session["customer"], session["customer_details"]["email"])
        if name
    ]


def _is_untouched(starter: Mapping[str, str], snapshot: Snapshot) -> bool:
    files = {str(path): content for path, content in snapshot.files().items()}
    return all(
        path in starter and files.get(path) == starter[path].encode()
        for path in files.keys() | starter.keys()
        if not path.startswith(_INERT)
    )
