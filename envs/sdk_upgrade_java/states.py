"""The states that each route is tried on. Most are those of the other upgrades.

Every state is named in the README, and its old answer can be worked out from the new API.
"""

import copy
from contextlib import suppress
from functools import partial
from typing import Any

import stripe

from stripe_gym.envs.common.accounts import HOUR, start_time
from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.cases import STATES as SHARED
from stripe_gym.envs.sdk_upgrade.cases import UNSAMPLED, USUAL, States, Target
from stripe_gym.envs.sdk_upgrade_java.routes import Route

_MIXED = "several items, with different intervals"
_SETTLED = "partly paid and then settled"
_PAYMENTS = SHARED["invoice_payment"]
_RENEWALS = UNSAMPLED["period"]


def _some_hours_later(b: AccountFiller) -> None:
    b.account.now += b.rng.randrange(2 * HOUR, 5 * HOUR)


def _moved(b: AccountFiller, times: int) -> str:
    customer = b.customer()
    for _ in range(times):
        b.post(f"customers/{customer}", email=f"moved{b.rng.randrange(10**4)}@example.com")
        b.post(f"customers/{customer}", description=f"Locker {b.rng.randrange(10**4)}")
    return b.member(customer)


def _with_more_seats(b: AccountFiller, subscription: Any, **params: Any) -> Any:
    item = subscription["items"].data[0]
    change = {"id": item.id, "quantity": item.quantity + b.rng.randint(1, 4)}
    return b.api.subscriptions.update(subscription.id, {"items": [change], **params})


def _ended(b: AccountFiller, state: str) -> str:
    subscription = str(SHARED["period"][state](b))
    _some_hours_later(b)
    b.api.subscriptions.cancel(subscription)
    return subscription


def _taxed(b: AccountFiller) -> Any:
    return b.subscription(default_tax_rates=[b.tax_rate()])


def _invoices_of_every_kind(b: AccountFiller) -> str:
    own = copy.copy(b)
    own.regular = b.customer()
    for build in _PAYMENTS.values():
        build(own)
    return b.member(own.regular)


def _failing_card(b: AccountFiller, customer: str) -> str:
    return b.post("payment_methods/pm_card_chargeCustomerFail/attach", customer=customer)


def _fail_to_pay(b: AccountFiller, invoice: str, customer: str) -> str:
    with suppress(stripe.CardError):
        b.post(f"invoices/{invoice}/pay", payment_method=_failing_card(b, customer))
    return invoice


def _overdue(b: AccountFiller, *, again: bool = False, then_paid: bool = False) -> str:
    subscription = b.subscription()
    card = _failing_card(b, subscription.customer)
    invoice: str = _with_more_seats(
        b, subscription, default_payment_method=card, proration_behavior="always_invoice"
    ).latest_invoice
    if again:
        _fail_to_pay(b, invoice, subscription.customer)
    if then_paid:
        working = b.post(f"payment_methods/{b.card()}/attach", customer=subscription.customer)
        b.post(f"invoices/{invoice}/pay", payment_method=working)
    return invoice


def _credited(b: AccountFiller, *ways: str) -> str:
    invoice = str(_PAYMENTS[USUAL](b))
    for way in ways:
        amount = b.rng.randrange(50, 290)
        b.post("credit_notes", invoice=invoice, amount=amount, **{way: amount})
    return invoice


def _credited_with_tax(b: AccountFiller) -> str:
    invoice = b.invoice(default_tax_rates=[b.tax_rate(inclusive=True), b.tax_rate()])
    line = {"type": "invoice_line_item", "invoice_line_item": invoice.lines.data[0].id}
    b.post("credit_notes", invoice=invoice.id, lines=[line | {"quantity": 1}])
    return str(invoice.id)


def _tab(b: AccountFiller, lines: int) -> Target:
    wanted = [{"price": b.price().id, "quantity": b.rng.randint(2, 6)} for _ in range(lines)]
    return b.member(b.customer()), {"entries": wanted}


def _open_session(b: AccountFiller, ui_mode: str, url: str) -> str:
    """A session lasts a day, so it is made just before the episode."""
    lines = [{"price": b.price().id, "quantity": 1}]
    b.account.now = start_time(b.business.instance) - HOUR
    page = {"ui_mode": ui_mode, url: b.account.profile.url}
    return b.post("checkout/sessions", mode="payment", line_items=lines, **page)


def _in_credit(b: AccountFiller) -> str:
    customer, credit = b.customer(), {"amount": -b.amount(), "currency": b.currency}
    b.post(f"customers/{customer}/balance_transactions", **credit)
    return b.member(customer)


def _only(states: States, *names: str) -> States:
    return {name: states[name] for name in (USUAL, *names)}


_SAME = "period discount coupon subscribe promotion invoice_payment upcoming extra refunds deposit"
_STEADY = "contact history prices standing refund"

STATES: dict[str, States] = {name: SHARED[name] for name in f"{_SAME} {_STEADY}".split()} | {
    "addresses": {USUAL: partial(_moved, times=1), "changed twice": partial(_moved, times=2)},
    "allowance": {
        USUAL: _RENEWALS["renewed"],
        "only some items renewed": _RENEWALS["only some items renewed"],
        "more seats, and no renewal": lambda b: _with_more_seats(b, b.subscription()).id,
    },
    "closing": {state: partial(_ended, state=state) for state in SHARED["period"]},
    "timeline": {
        **_only(SHARED["period"], _MIXED),
        "changed since it began": lambda b: _with_more_seats(b, b.subscription()).id,
    },
    "offers": _only(SHARED["discount"], "several discounts"),
    "export": {
        USUAL: lambda b: b.member(_taxed(b).customer),
        "one-off invoices: drafts, open, paid out of band or in parts": _invoices_of_every_kind,
    },
    "tab": {USUAL: partial(_tab, lines=1), "several lines": partial(_tab, lines=3)},
    "reversal": _only(_PAYMENTS, "open", "paid out of band", _SETTLED),
    "late_fee": {
        USUAL: _overdue,
        "failed twice": partial(_overdue, again=True),
        "paid since": partial(_overdue, then_paid=True),
        "a one-off invoice": lambda b: _fail_to_pay(b, b.invoice().id, b.regular),
    },
    "archive": {
        USUAL: lambda b: _taxed(b).latest_invoice,
        "a one-off invoice, paid since": _PAYMENTS[USUAL],
        "an inclusive and an exclusive rate": SHARED["tax"]["an inclusive and an exclusive rate"],
        "prorations": SHARED["lines"]["prorations"],
    },
    "credits": {
        USUAL: lambda b: _credited(b, "refund_amount"),
        "several, not all refunded": lambda b: _credited(b, "out_of_band_amount", "refund_amount"),
        "with tax": _credited_with_tax,
    },
    "notices": _only(SHARED["refunds"], "refunded in several parts"),
    "sale": _only(SHARED["payment_invoice"], "for no invoice"),
    "session": {
        USUAL: lambda b: _open_session(b, "embedded_page", "return_url"),
        "on Stripe's page": lambda b: _open_session(b, "hosted_page", "success_url"),
    },
    "notes": {USUAL: lambda b: (b.member(b.regular), {"entries": [{"text": "Pays by card"}]})},
    "cards": {USUAL: lambda b: b.member(b.regular)},
    "credit": {USUAL: _in_credit},
    "terms": {USUAL: lambda b: b.coupon()},
    "pause": SHARED["standing"],
    "status": {USUAL: SHARED["receipt"]["declined"]},
}
# No sample shows these.
LONG_LISTS = {name: UNSAMPLED[name] for name in ("refunds", "invoice_payment")}


def states_of(route: Route) -> States:
    return STATES.get(route.name, {}) | LONG_LISTS.get(route.name, {})


def rare_states(route: Route) -> list[str]:
    return [state for state in states_of(route) if state != USUAL]
