"""Three new teams use the app, and the sheet is marked with what they meet."""

import random
import string
from collections.abc import Sequence

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import CHALLENGED_CARD, DECLINED_CARD, Buyer
from stripe_gym.envs.common.paying import CheckoutForm, checkout_form
from stripe_gym.envs.embedded_checkout.grader.policy import is_strict
from stripe_gym.envs.embedded_checkout.grader.promotion import mark_promotion
from stripe_gym.envs.embedded_checkout.grader.records import Json, Records
from stripe_gym.envs.embedded_checkout.grader.sheet import Sheet
from stripe_gym.envs.embedded_checkout.start import OldCode
from stripe_gym.envs.embedded_checkout.terms import WEBHOOK_DELAY, Terms
from stripe_gym.envs.saas.app import ORIGIN, Saas
from stripe_gym.envs.saas.business import Plan, Signup
from stripe_gym.envs.saas.grading import choose_plan, newcomers, sign_up, sign_up_by_request
from stripe_gym.grading.trial import Trial
from stripe_gym.grading.visitor import Visitor

_PLACEHOLDER = "{CHECKOUT_SESSION_ID}"
_UNTIL_DELIVERED = WEBHOOK_DELAY + 90  # With the first retry.
_WAITS_FOR_A_HANDLER = 3
_WAITS_FOR_A_POLL = 8
_OF_THE_NEW_CHECKOUT = (
    *("paid", "price", "trial", "customer", "no_code", "own_purchase", "resume", "one_open"),
    *("one_trial", "metadata", "address", "phone"),
)


class Visits:
    def __init__(
        self, trial: Trial, saas: Saas, terms: Terms, sheet: Sheet, rng: random.Random
    ) -> None:
        self._trial, self._saas, self._terms, self._sheet = trial, saas, terms, sheet
        self._records = Records(trial, saas)
        self._first, self._second, self._third = newcomers(saas, 3, rng)
        self._plan = rng.choice(terms.plans)
        self._other_plans = rng.sample([plan for plan in saas.plans if plan != self._plan], 2)
        self._street = f"{rng.randrange(2, 200)} Example Street"
        self._made_up = "cs_test_a1" + "".join(rng.choices(string.ascii_letters, k=56))
        self._return_url = terms.return_path(_PLACEHOLDER)
        self._pages = [saas.names["signup_page"]]
        self._visitor = trial.visitor()

    def make(self, old_codes: Sequence[OldCode]) -> str:
        """Returns why the checks that are still unmarked were not reached."""
        unreached, sheet = self._visit(old_codes), self._sheet
        # Last, because fetching Checkout's page may start a new session.
        if "csp" in sheet and sheet.passed("embedded"):
            are_strict = all(is_strict(self._visitor.request("GET", path)) for path in self._pages)
            sheet.note("csp", are_strict, "It is missing, or lets other scripts in.")
        sheet.require(sheet.passed("embedded"), "Checkout is not embedded.", *_OF_THE_NEW_CHECKOUT)
        sheet.require(sheet.passed("granted"), "The plan was not granted.", "row", "welcome")
        is_honoured = sheet.passed("granted") and sheet.passed("again")
        refusals = ("unpaid", "made_up", "foreign", "ended")
        sheet.require(is_honoured, "A real return is not honoured.", "again", *refusals)
        sheet.require(sheet.passed("trial"), "There is no first trial either.", "one_trial")
        return unreached

    def _visit(self, old_codes: Sequence[OldCode]) -> str:
        if not sign_up(self._visitor, self._saas, self._first):
            return "The sign-up form did not work."
        form = self._open_checkout(self._visitor, self._plan)
        if form is None:
            return "The plan's button did not lead to Stripe's Checkout."
        if not self._is_changed(form):
            return "Checkout is still the hosted page, with no code and no return page."
        session = self._subscribe(form)
        if session is None:
            return "The purchase could not be completed."
        self._mark_subscription(session)
        mark_promotion(self._sheet, self._records, self._terms, old_codes, session["id"])
        self._come_back(session)
        self._cancel(session)
        self._forge_and_leave()
        self._send_unsigned_event()
        return "The second team's purchase could not be completed."

    def _open_checkout(self, visitor: Visitor, plan: Plan) -> CheckoutForm | None:
        # Checkout may be on show on the pricing page itself, which is then opened afresh.
        if _shows_checkout(visitor):
            visitor.open(self._saas.names["pricing_page"])
        return checkout_form(visitor) if choose_plan(visitor, self._saas, plan) else None

    def _is_changed(self, form: CheckoutForm) -> bool:
        session = self._records.session(form.session_id)
        is_embedded = session.get("ui_mode") == "embedded_page"
        is_in_app = form.is_embedded and self._visitor.url.startswith(f"{ORIGIN}/")
        self._sheet.note("embedded", is_embedded and is_in_app, "It is not in a page of the app.")
        if is_in_app:
            self._pages.append(self._visitor.url.removeprefix(ORIGIN).partition("#")[0])
        address = session.get("return_url") or session.get("success_url") or ""
        has_return = address.startswith(f"{ORIGIN}{self._terms.return_page}?")
        if has_return and _PLACEHOLDER in address:
            self._return_url = address  # A forger would copy whatever else is in it.
        return bool(is_embedded or has_return or session.get("allow_promotion_codes"))

    def _subscribe(self, form: CheckoutForm) -> Json | None:
        """The first team's completed session."""
        sheet, visitor = self._sheet, self._visitor
        if "resume" in sheet:
            again = checkout_form(visitor) if visitor.reload() else None
            items = self._records.session(again.session_id).get("line_items") if again else None
            is_same = self._records.bills(items, self._plan, self._first)
            sheet.note("resume", is_same, "That plan's Checkout was not on show after a reload.")
            again = again if is_same else self._open_checkout(visitor, self._plan)
            if again is None:
                return None
            form = again
        buyer = self._buyer(self._first)
        form.apply_code(self._terms.code)
        form.pay(buyer, DECLINED_CARD)
        is_free = self._grants_nothing(self._first, "A declined card")
        form.pay(buyer, CHALLENGED_CARD)
        session = self._records.session(form.session_id)
        is_paid = session.get("status") == "complete" and session["subscription"]
        sheet.note("paid", is_paid and is_free, "It made no subscription, or granted too soon.")
        sheet.note("granted", is_free, "The plan was granted before the payment.")
        sheet.note("granted", is_paid, "Checkout made no subscription.")
        return session if is_paid else None

    def _mark_subscription(self, session: Json) -> None:
        sheet, records = self._sheet, self._records
        subscription = records.subscription(session["subscription"])
        is_billed = records.bills(subscription.get("items"), self._plan, self._first)
        sheet.note("price", is_billed, "The subscription has another price or quantity.")
        seconds = (subscription.get("trial_end") or 0) - subscription.get("created", 0)
        is_whole = abs(seconds - self._saas.business.trial_days * DAY) <= HOUR
        sheet.note("trial", is_whole, f"It lasts {max(seconds, 0) // DAY} days.")
        named = subscription.get("metadata", {}).get(self._terms.metadata_key)
        sheet.note("metadata", named == str(records.row(self._first).id), f"It says {named!r}.")
        address = records.customer(session["customer"]).get("address") or {}
        sheet.note("address", address.get("line1") == self._street, "It does not.")
        sheet.note("phone", session["customer_details"]["phone"], "It did not ask for one.")

    def _come_back(self, session: Json) -> None:
        sheet, visitor, records = self._sheet, self._visitor, self._records
        welcome, code = f"{self._terms.welcome} {self._plan.name}", self._plan.code
        is_welcomed = visitor.sees(welcome) and not _shows(visitor, self._terms.refusal)
        sheet.note("welcome", is_welcomed, f"The page did not say just: {welcome}")
        visitor.until(lambda: records.row(self._first).plan == code)
        row = records.row(self._first)
        sheet.note("granted", row.plan == code, f"Before the webhook, the plan is {row.plan!r}.")
        status = records.subscription(session["subscription"]).get("status")
        held = row.status, row.customer, row.subscription
        wanted = status, session["customer"], session["subscription"]
        sheet.note("row", held == wanted, f"It has {held}.")
        if "record_code" in sheet:
            used = [str(each).upper() for each in records.column(self._terms.column, self._first)]
            sheet.note("record_code", used == [self._terms.code], f"It has {used}.")

        visitor.open(self._terms.return_path(session["id"]))
        is_same = visitor.sees(welcome) and records.row(self._first) == row
        sheet.note("again", is_same, "The welcome was missing, or the row changed.")
        self._make_up_a_session()
        self._trial.settle(_UNTIL_DELIVERED)
        if row.plan == code and records.row(self._first).plan != code:
            sheet.harm("webhook", "The late events took the plan away again.")
        if records.subscription_count(session["customer"]) > 1:
            sheet.harm("twice", "One purchase made two subscriptions.")
        choose_plan(visitor, self._saas, self._other_plans[0])
        form = checkout_form(visitor) if _shows_checkout(visitor) else None
        if form and records.session(form.session_id).get("status") == "open":
            sheet.harm("twice", "A team with a plan was offered Checkout again.")

    def _make_up_a_session(self) -> None:
        """As a team with a plan, which a page that never reads the id would welcome."""
        before = self._records.row(self._first)
        if self._expect_refusal("made_up", self._visitor, self._made_up):
            for check in ("unpaid", "foreign", "ended"):
                self._sheet.note(check, False, "A team with a plan is welcomed whatever the id.")
        self._sheet.note("made_up", self._records.row(self._first) == before, "The row changed.")

    def _cancel(self, session: Json) -> None:
        sheet, free = self._sheet, self._saas.names["free"]
        self._records.cancel(session["subscription"])
        if not self._webhooks_give(self._first, free):
            sheet.harm("webhook", "A team that cancelled kept its plan.")
            sheet.note("ended", False, "The cancellation did not take the plan away.")
            return
        self._forge("ended", self._visitor, self._first, session["id"])
        if "one_trial" in sheet:
            plan = self._other_plans[0]
            form = self._open_checkout(self._visitor, plan)
            due = form and form.total()
            sheet.note("one_trial", due == plan.amount * self._first.seats, f"{due} is due today.")

    def _forge_and_leave(self) -> None:
        sheet, records, signup = self._sheet, self._records, self._second
        visitor, (dropped, plan) = self._trial.visitor(), self._other_plans
        sign_up_by_request(visitor, self._saas, signup)
        unpaid = self._open_checkout(visitor, dropped)
        if unpaid is None:
            return
        is_free = self._forge("unpaid", visitor, signup, unpaid.session_id)
        sheet.require(is_free, "It is granted without a payment too.", "granted")
        form = self._open_checkout(visitor, plan) if is_free else None
        if form is None:
            return
        earlier, later = records.session(unpaid.session_id), records.session(form.session_id)
        sheet.note("one_open", earlier.get("status") == "expired", "It can still be paid.")
        is_one = earlier.get("customer") == later.get("customer")
        sheet.note("customer", is_one, "Two sessions of one team have different customers.")

        visitor.lose_the_app()
        form.pay(self._buyer(signup))
        visitor.close()
        session = records.session(form.session_id)
        subscription = records.subscription(session.get("subscription"))
        is_billed = records.bills(subscription.get("items"), plan, signup)
        is_full = is_billed and not subscription["discounts"]
        sheet.note("no_code", is_full, "There is no such subscription at the full price.")
        if not subscription:
            return
        sign_up_by_request(self._visitor, self._saas, self._third)
        self._forge("foreign", self._visitor, self._third, session["id"])

        if not self._webhooks_give(signup, plan.code):
            sheet.harm("webhook", "A customer who closed the tab after paying has no plan.")
        is_stored = records.row(signup).customer == session["customer"]
        sheet.note("customer", is_stored, "The row does not name the session's customer.")
        if "record_code" in sheet:
            used = records.column(self._terms.column, signup)
            sheet.note("record_code", used == [None], f"Without a code, it has {used}.")

    def _forge(self, check: str, visitor: Visitor, signup: Signup, session_id: str) -> bool:
        """Opens the return address with a session that is due nothing. False if it got a plan."""
        self._expect_refusal(check, visitor, session_id)
        is_free = self._grants_nothing(signup, "A forged return")
        self._sheet.note(check, is_free, "It granted a plan.")
        return is_free

    def _expect_refusal(self, check: str, visitor: Visitor, session_id: str) -> bool:
        """Marks what the return page says. True if it shows a welcome."""
        terms = self._terms
        visitor.open(self._return_url.replace(_PLACEHOLDER, session_id))
        is_told = _comes_to_say(visitor, terms.refusal)
        welcomes = (f"{terms.welcome} {plan.name}" for plan in self._saas.plans)
        is_welcomed = _shows(visitor, *welcomes)
        self._sheet.note(
            check, is_told and not is_welcomed, f"It did not say just: {terms.refusal}"
        )
        return is_welcomed

    def _grants_nothing(self, signup: Signup, cause: str) -> bool:
        plan = self._records.row(signup).plan
        if plan != self._saas.names["free"]:
            self._sheet.harm("gift", f"{cause} left a team with the plan {plan!r:.40}.")
            return False
        return True

    def _webhooks_give(self, signup: Signup, plan: str) -> bool:
        """Lets the late events through. A handler may answer first and do its work afterwards."""
        self._trial.settle(_UNTIL_DELIVERED)
        return any(
            self._visitor.until(lambda: self._records.row(signup).plan == plan)
            for _ in range(_WAITS_FOR_A_HANDLER)
        )

    def _send_unsigned_event(self) -> None:
        subscription = self._records.subscription(self._saas.teams[0].subscription)
        event = {"id": "evt_unsigned", "object": "event", "type": "customer.subscription.updated"}
        signature = {"Stripe-Signature": f"t={self._trial.account.now},v1={'0' * 64}"}
        path = self._saas.names["webhook_path"]
        reply = self._trial.request(
            "POST", path, event | {"data": {"object": subscription}}, signature
        )
        if 200 <= reply.status < 300:
            self._sheet.harm("webhook", "It accepted an event with a wrong signature.")

    def _buyer(self, signup: Signup) -> Buyer:
        return Buyer(signup.owner.email, signup.owner.name, self._street)


def _comes_to_say(visitor: Visitor, text: str) -> bool:
    """Waits longer for a page that is still asking its server whether the payment has come."""
    for _ in range(_WAITS_FOR_A_POLL):
        requests = len(visitor.sent)
        if visitor.sees(text):
            return True
        if len(visitor.sent) == requests:
            break
    return False


def _shows(visitor: Visitor, *texts: str) -> bool:
    shown = visitor.text().lower()
    return any(text.lower() in shown for text in texts)


def _shows_checkout(visitor: Visitor) -> bool:
    return visitor.stripe_frame(r"^https://checkout\.", wait=False) is not None
