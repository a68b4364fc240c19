"""Lives each hidden customer's story on a test clock, and watches what happens to their card."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import stripe

from stripe_gym.envs.common.accounts import DAY, account_as_left
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.subscriptions.business import Business
from stripe_gym.envs.subscriptions.cases import Case
from stripe_gym.envs.subscriptions.journey import GRACE_HOURS, ROUNDING, Amount, Call, Edit
from stripe_gym.envs.subscriptions.subscribers import Subscriber, listed, standing
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.snapshot import Snapshot

START = "python app.py"

_GRACE = timedelta(hours=GRACE_HOURS)
_LEAST_STRIDE = 2 * DAY  # What Stripe allows a clock with a daily subscription.
_COST_OF_DAMAGE = 0.5


class _WrongError(Exception):
    """The first thing that went wrong for a customer."""


def grade(
    snapshot: Snapshot,
    business: Business,
    cases: Sequence[Case],
    at_reset: Account,
    subscribers: Sequence[Subscriber],
) -> list[Check]:
    with Trial(account_as_left(snapshot), snapshot.workspace) as trial:
        started = trial.start(START)
        checks = []
        for case in cases:
            wrong = _fault(trial, business, case) if started.ok else f"no server: {started.output}"
            checks.append(Check(case.name, case.weight, not wrong, wrong))
        before = sdk_client(at_reset.copy())
        harms = [
            f"the billing of {each.customer} was changed"
            for each in subscribers
            if standing(trial.stripe, each.customer) != standing(before, each.customer)
        ]
    return checks + penalty("existing subscribers are left alone", _COST_OF_DAMAGE, checks, harms)


def _fault(trial: Trial, business: Business, case: Case) -> str:
    try:
        _Customer(trial, business, case).live()
    except _WrongError as wrong:
        return str(wrong)
    except stripe.StripeError as error:  # As when the server has deleted the customer or its clock.
        return f"Stripe refused the grader: {error.user_message}"[:300]
    return ""


def _matches(found: object, wanted: Amount | str) -> bool:
    if isinstance(wanted, str) or isinstance(found, bool) or not isinstance(found, int | float):
        return isinstance(wanted, str) and found == wanted
    leeway = 0 if isinstance(wanted, int) else ROUNDING
    return found % 1 == 0 and wanted - leeway <= found <= wanted + leeway


def _shown(wanted: Amount | str) -> str:
    return str(wanted) if isinstance(wanted, int | str) else f"about {round(wanted)}"


class _Customer:
    def __init__(self, trial: Trial, business: Business, case: Case) -> None:
        self._trial, self._business, self._plan = trial, business, case.plan
        self._api, self._journey = trial.stripe.v1, case.journey
        self._began = min(step.at for step in self._journey.steps)
        self._now = int(self._began.timestamp())
        self._stride = 400 * DAY
        self._clock = self._api.test_helpers.test_clocks.create({"frozen_time": self._now}).id
        card = self._journey.card
        customer = self._api.customers.create(
            {
                "email": f"{self._clock[-8:].lower()}@example.com",
                "test_clock": self._clock,
                "payment_method": card,
                "invoice_settings": {"default_payment_method": card},
            }
        )
        self._id = customer.id
        self._card = customer.to_dict()["invoice_settings"]["default_payment_method"]
        self._unseen = list(self._journey.payments)
        self._totals = {"charged": 0, "refunded": 0}

    def live(self) -> None:
        """Looks just before and just after each payment, so that any other time is caught too."""
        journey = self._journey
        looks = {each.at + gap for each in journey.payments for gap in (-_GRACE, _GRACE)}
        looks = {at for at in looks if at > self._began} | {journey.end}
        for at in sorted(looks | {step.at for step in journey.steps}):
            self._advance(int(at.timestamp()))
            if at in looks:
                self._compare(at)
            for step in (step for step in journey.steps if step.at == at):
                self._call(step) if isinstance(step, Call) else self._edit(step)
        self._check_settled()

    def _check_settled(self) -> None:
        record = self._api.customers.retrieve(self._id).to_dict()
        if record.get("deleted"):
            raise _WrongError("the customer was deleted")
        if abs(record["balance"]) > ROUNDING:
            raise _WrongError(f"the customer is left with a balance of {record['balance']}")
        if listed(self._trial.stripe, "invoices", self._id, status="open"):
            raise _WrongError("the customer is left with an unpaid invoice")

    def _advance(self, target: int) -> None:
        """How far Stripe lets a clock go at once depends on the prices that the server chose."""
        while self._now < target:
            step = min(target - self._now, self._stride)
            try:
                clocks = self._api.test_helpers.test_clocks
                clocks.advance(self._clock, {"frozen_time": self._now + step})
                self._now += step
            except stripe.InvalidRequestError:
                if step <= _LEAST_STRIDE:
                    raise
                self._stride = max(step // 2, _LEAST_STRIDE)

    def _compare(self, at: datetime) -> None:
        charges = listed(self._trial.stripe, "charges", self._id)
        taken = [charge for charge in charges if charge["status"] == "succeeded"]
        if any(charge["currency"] != self._business.currency for charge in taken):
            raise _WrongError(f"a charge was not in {self._business.currency}")
        if any(charge["payment_method"] != self._card for charge in taken):
            raise _WrongError("a charge was not on the customer's own card")
        due = [payment for payment in self._unseen if payment.at <= at]
        self._unseen = [payment for payment in self._unseen if payment.at > at]
        for verb, field in (("charged", "amount_captured"), ("refunded", "amount_refunded")):
            total = sum(charge[field] for charge in taken)
            found, self._totals[verb] = total - self._totals[verb], total
            wanted = sum(each.amount for each in due if each.is_refund == (verb == "refunded"))
            if not _matches(found, wanted):
                when = f"on day {self._day(due[0].at)}" if due else f"by day {self._day(at)}"
                raise _WrongError(f"{verb} {found} {when}, when {_shown(wanted)} was due")

    def _call(self, call: Call) -> None:
        business = self._business
        body: dict[str, Any] = {business.customer_field: self._id}
        if call.action == "subscribe":
            body[business.plan_field] = self._plan.key
        path = business.routes[call.action]
        reply = self._trial.request("POST", path, body | call.fields)
        if not (reply.status == call.refusal if call.refusal else 200 <= reply.status < 300):
            wanted_status = call.refusal or "2xx"
            raise _WrongError(f"{path} should give {wanted_status}, and gave {reply}")
        for name, wanted in call.answer.items():
            if not _matches(reply.fields.get(name), wanted):
                raise _WrongError(f"{path} should give {name} {_shown(wanted)}, and gave {reply}")

    def _edit(self, edit: Edit) -> None:
        currency = self._business.currency
        if edit.what == "credit":
            credits = self._api.customers.balance_transactions
            credits.create(self._id, {"amount": -edit.amount, "currency": currency})
        elif edit.what == "extra":
            self._api.invoice_items.create(
                {"customer": self._id, "amount": edit.amount, "currency": currency}
            )
        else:
            self._card = self._api.payment_methods.attach("pm_card_visa", {"customer": self._id}).id
            self._api.customers.update(
                self._id, {"invoice_settings": {"default_payment_method": self._card}}
            )

    def _day(self, at: datetime) -> int:
        return (at - self._journey.start).days
