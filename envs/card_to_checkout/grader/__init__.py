"""Runs the script on an unseen catalog, shops in the browser, and reads Stripe and the books."""

import shlex
from collections.abc import Mapping

from stripe_gym.envs.card_to_checkout.grader.books import Books
from stripe_gym.envs.card_to_checkout.grader.catalog import Catalog, everything
from stripe_gym.envs.card_to_checkout.grader.plan import Plan
from stripe_gym.envs.card_to_checkout.grader.sheet import Sheet
from stripe_gym.envs.card_to_checkout.grader.shopping import WEBHOOK_DELAY, Shopping
from stripe_gym.envs.card_to_checkout.records import Row
from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.common.accounts import account_as_at_reset, account_as_left
from stripe_gym.envs.common.sheet import unless
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.faults import FaultPlan
from stripe_gym.snapshot import Snapshot


def grade(
    shop: Shop, account: Account, past: Mapping[str, list[Row]], dotenv: str, snapshot: Snapshot
) -> list[Check]:
    sheet = Sheet(shop)
    if _is_untouched(shop, snapshot):
        sheet.stopped_by = "there is no script, and no file mentions Checkout Sessions"
        return sheet.checks()
    fresh = account_as_at_reset(account, snapshot)
    # Late, so that a webhook never races the return page.
    fresh.faults = FaultPlan(duplicate_webhook=1, late_webhook=1, late_by_seconds=WEBHOOK_DELAY)
    with Trial(fresh, snapshot.workspace) as trial:
        books = Books(shop, trial, past)
        has_bought = _has_own_purchase(shop, books, snapshot)
        # The agent may have put the secret of its own `stripe listen` there. The last value wins.
        trial.run(f"printf '\\n%s' {shlex.quote(dotenv)} >> .env")
        _try_out(shop, Plan(shop, snapshot.instance.random("grader")), trial, books, sheet)
    no_order = unless(has_bought, "no order in the database was paid in embedded Checkout")
    sheet.mark("own_purchase", sheet.needs("recorded"), no_order)
    return sheet.checks()


def _try_out(shop: Shop, plan: Plan, trial: Trial, books: Books, sheet: Sheet) -> None:
    commands = shop.commands
    trial.run(commands["install"])
    reset, runs = trial.run(commands["reset"]), []
    for edits in plan.edits:
        if not books.execute(edits):
            sheet.stopped_by = f"the database does not take the staff's edits. {reset.output}"
            return
        runs.append(trial.run(commands["sync"]))
    started = trial.start(commands["start"])
    catalog = Catalog(shop, trial.stripe)
    catalog.mark(sheet, plan, runs)
    if started.ok:
        Shopping(shop, plan, trial, books, catalog, sheet).run()
    else:
        sheet.stopped_by = f"the shop does not start. {started.output[-200:]}"
        sheet.harm("cannot_pay", sheet.stopped_by)
    sheet.harm("history", books.changed_history())
    sheet.harm("history", unless(not everything(trial.stripe.v1.refunds), "there is a refund"))


def _is_untouched(shop: Shop, snapshot: Snapshot) -> bool:
    """Nothing can be earned without the script or a session, so no sandbox is needed."""
    files = snapshot.files()
    texts = (content.lower() for content in files.values() if isinstance(content, bytes))
    marks = (b"checkout.session", b"checkout/session", b"embedded")
    has_script = any(str(path) == shop.names["sync_script"] for path in files)
    return not has_script and not any(mark in text for text in texts for mark in marks)


def _has_own_purchase(shop: Shop, books: Books, snapshot: Snapshot) -> bool:
    """Call it before the database is made afresh."""
    sessions = sdk_client(account_as_left(snapshot)).v1.checkout.sessions
    recorded = [row.get(shop.names["intent"]) for row in books.rows("orders")]
    return any(
        session["ui_mode"] == "embedded_page" and session["payment_intent"] in recorded
        for session in everything(sessions, status="complete")
        if session["payment_intent"]
    )
