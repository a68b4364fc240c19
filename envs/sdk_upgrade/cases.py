"""The states that each route is tried on. The agent's samples and the grader's come from here.

A route's `usual` state is one that the upgrade breaks outright. Every other state is named in the
README, and its old answer can be worked out from the new API.
"""

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.boundaries import MANY, at_month_end
from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.routes import Route
from stripe_gym.real_stripe.hidden_clocks import MOST_SUBSCRIPTIONS
from stripe_gym.simulator.store import Json

USUAL = "usual"
UNKNOWN = "an unknown id"
PROBED = "probed"

_DECLINED = "pm_card_visa_chargeDeclined"
_PREFIXES = {"payment": "pi", "charge": "ch", "checkout": "cs_test", "invoice": "in"}
_PREFIXES |= {"subscription": "sub", "product": "prod", "promotion": "promo"}
_A_PAGE_AND_MORE = 13  # Of a list that the old server cuts short, or that costs much to make.

Target = str | tuple[str, Json]  # The id for the path, and a body if the route takes one.


class Case(NamedTuple):
    route: Route
    state: str
    subject_id: str
    body: Json | None = None

    @property
    def body_text(self) -> str:
        return json.dumps(self.body)


def _refunded(b: AccountFiller, times: int) -> str:
    charge = str(b.payment(b.card()).latest_charge)
    for _ in range(times):
        b.api.refunds.create({"charge": charge, "amount": b.rng.randrange(50, 290)})
    return charge


def _invoice_intent(b: AccountFiller, *, paid: bool) -> str:
    invoice = b.invoice()
    if paid:
        b.api.invoices.pay(invoice.id)
    return str(invoice.payments.data[0].payment.payment_intent)


def _session(b: AccountFiller, *, expired: bool = False) -> str:
    line = {"price": b.price().id, "quantity": b.rng.randint(1, 4)}
    params = {"mode": "payment", "line_items": [line], "success_url": b.account.profile.url}
    session_id = str(b.api.checkout.sessions.create(params).id)
    if expired:
        b.api.checkout.sessions.expire(session_id)
    return session_id


def _part_paid(b: AccountFiller, *, then_in_full: bool = False) -> str:
    invoice = b.invoice()
    part = b.payment(b.card(), amount=invoice.total // 3)
    b.api.invoices.attach_payment(invoice.id, {"payment_intent": part.id})
    if then_in_full:
        b.api.invoices.pay(invoice.id)
    return str(invoice.id)


def _prorated(b: AccountFiller) -> str:
    subscription = b.subscription()
    b.account.now += b.rng.randrange(3600, 7200)
    change = {"id": subscription["items"].data[0].id, "price": b.price("month").id}
    params = {"items": [change], "proration_behavior": "always_invoice"}
    return str(b.api.subscriptions.update(subscription.id, params).latest_invoice)


def _subscriber(b: AccountFiller, *intervals: str) -> str:
    customer = b.customer()
    for interval in intervals:
        b.account.now += b.rng.randrange(3600, 7200)
        b.subscription(b.price(interval).id, customer=customer)
    return b.member(customer)


def _former_subscriber(b: AccountFiller) -> str:
    return b.member(b.api.subscriptions.cancel(b.subscription().id).customer)


def _discounted(b: AccountFiller, *coupons: str) -> str:
    return str(b.subscription(discounts=[{"coupon": one} for one in coupons]).id)


def _with_items(b: AccountFiller, *intervals: str) -> Any:
    return b.subscription(*(b.price(interval).id for interval in intervals))


def _order(b: AccountFiller) -> Target:
    body = {"price": b.price().id, "quantity": b.rng.randint(2, 6)}
    return b.member(b.customer()), body


def _sign_up(b: AccountFiller, **body: int) -> Target:
    return b.member(b.customer()), {"price": b.price("month").id, **body}


def _labelled(b: AccountFiller, *names: str) -> str:
    labels = {name: f"{name[0].upper()}{b.rng.randrange(10, 1000)}" for name in names}
    return b.member(b.customer(metadata=labels))


def _product(b: AccountFiller, features: int) -> str:
    perks = [f"{days} free guest days" for days in b.rng.sample(range(2, 60), features)]
    params: Json = {"name": b.rng.choice(b.business.trade["plans"])}
    params["marketing_features"] = [{"name": perk} for perk in perks]
    return str(b.api.products.create(params).id)


def _promotion(b: AccountFiller, *, fixed: bool = False) -> str:
    promotion = {"type": "coupon", "coupon": b.coupon(fixed=fixed)}
    return str(b.api.promotion_codes.create({"promotion": promotion}).id)


def _renewed(b: AccountFiller, *intervals: str) -> Any:
    """It began on a 31st, some months ago."""
    customer, now = b.customer(), b.account.now
    began = at_month_end(datetime.fromtimestamp(now - 160 * DAY, UTC), 31)
    b.account.now = int(began.timestamp())
    made = b.subscription(*(b.price(interval).id for interval in intervals), customer=customer)
    b.account.now = now
    return b.api.subscriptions.retrieve(made.id)


def _many_subscriptions(b: AccountFiller) -> str:
    """The one that renews first is the oldest, and so the last in a list."""
    customer, yearly = b.subscription().customer, b.price("year").id
    is_for_stripe = b.account.script is not None
    for _ in range(MOST_SUBSCRIPTIONS - 1 if is_for_stripe else MANY):
        b.post("subscriptions", customer=customer, items=[{"price": yearly}], trial_period_days=90)
    return b.member(customer)


def _many(b: AccountFiller, count: int, subject: str, path: str, **params: Any) -> str:
    for _ in range(count):
        b.post(path, **params)
    return subject


def _many_refunds(b: AccountFiller) -> str:
    charge = b.payment(b.card()).latest_charge
    return _many(b, MANY, charge, "refunds", charge=charge, amount=5)


def _many_lines(b: AccountFiller) -> str:
    draft, line = b.draft(), {"customer": b.regular, "pricing": {"price": b.price().id}}
    return _many(b, _A_PAGE_AND_MORE, draft, "invoiceitems", invoice=draft, **line)


def _many_prices(b: AccountFiller) -> str:
    product = b.price().product
    return _many(b, MANY, product, "prices", product=product, currency="jpy", unit_amount=700)


def _many_invoices(b: AccountFiller) -> str:
    customer = b.customer()
    return _many(b, MANY, b.member(customer), "invoices", customer=customer)


def _many_parts(b: AccountFiller) -> str:
    invoice = b.invoice().id
    card = {"customer": b.regular, "payment_method": b.card(), "confirm": True, "off_session": True}
    for _ in range(_A_PAGE_AND_MORE):
        part = b.post("payment_intents", amount=60, currency=b.currency, **card)
        b.post(f"invoices/{invoice}/attach_payment", payment_intent=part)
    return str(invoice)


States = dict[str, Callable[[AccountFiller], Target]]

STATES: dict[str, States] = {
    "receipt": {
        USUAL: lambda b: b.payment(b.card()).id,
        "not yet attempted": lambda b: b.payment().id,
        "declined": lambda b: b.payment(_DECLINED).id,
        "declined and then paid": lambda b: b.payment(_DECLINED, b.card()).id,
    },
    "refunds": {
        USUAL: lambda b: _refunded(b, 1),
        "refunded in several parts": lambda b: _refunded(b, 3),
        "never refunded": lambda b: _refunded(b, 0),
    },
    "payment_invoice": {
        USUAL: lambda b: _invoice_intent(b, paid=True),
        "for an invoice that is still open": lambda b: _invoice_intent(b, paid=False),
        "for no invoice": lambda b: b.payment(b.card()).id,
    },
    "session": {USUAL: _session, "expired": lambda b: _session(b, expired=True)},
    "checkout": {USUAL: _order},
    "deposit": {
        USUAL: lambda b: (b.member(b.customer()), {"amount": b.amount()}),
        "too small an amount": lambda b: (b.member(b.regular), {"amount": b.rng.randint(1, 9)}),
    },
    "invoice_payment": {
        USUAL: lambda b: b.api.invoices.pay(b.draft()).id,
        "a draft": lambda b: b.draft(),
        "open": lambda b: b.invoice().id,
        "paid out of band": lambda b: b.api.invoices.pay(b.draft(), {"paid_out_of_band": True}).id,
        "partly paid by an attached payment": _part_paid,
        "partly paid and then settled": lambda b: _part_paid(b, then_in_full=True),
    },
    "invoice_subscription": {
        USUAL: lambda b: b.subscription().latest_invoice,
        "a one-off invoice": lambda b: b.invoice().id,
    },
    "lines": {
        USUAL: lambda b: _with_items(b, "month").latest_invoice,
        "several items": lambda b: _with_items(b, "month", "month").latest_invoice,
        "a one-off invoice": lambda b: b.invoice().id,
        "prorations": _prorated,
    },
    "tax": {
        USUAL: lambda b: b.invoice(default_tax_rates=[b.tax_rate()]).id,
        "no tax": lambda b: b.invoice().id,
        "an inclusive and an exclusive rate": lambda b: (
            b.invoice(default_tax_rates=[b.tax_rate(inclusive=True), b.tax_rate()]).id
        ),
    },
    "upcoming": {
        USUAL: lambda b: _subscriber(b, "month"),
        "several subscriptions": lambda b: _subscriber(b, "year", "month", "month"),
        "no subscription": _subscriber,
        "only a subscription that has ended": _former_subscriber,
    },
    "extra": {USUAL: _order},
    "period": {
        USUAL: lambda b: b.subscription().id,
        "several items, with different intervals": lambda b: (
            _with_items(b, "year", "month", "year").id
        ),
        "on trial": lambda b: b.subscription(trial_period_days=b.rng.randint(28, 45)).id,
    },
    "discount": {
        USUAL: lambda b: _discounted(b, b.coupon()),
        "a fixed amount off": lambda b: _discounted(b, b.coupon(fixed=True)),
        "no discount": lambda b: b.subscription().id,
        "several discounts": lambda b: _discounted(b, b.coupon(), b.coupon(fixed=True)),
    },
    "subscribe": {
        USUAL: _sign_up,
        "with a trial": lambda b: _sign_up(b, trial_days=b.rng.randint(5, 30)),
    },
    "coupon": {
        USUAL: lambda b: (b.subscription().id, {"coupon": b.coupon()}),
        "already discounted": lambda b: (_discounted(b, b.coupon()), {"coupon": b.coupon()}),
    },
    "cancel": {USUAL: lambda b: (b.subscription().id, {})},
    "profile": {USUAL: lambda b: _labelled(b, "tier", "branch"), "no labels": _labelled},
    "features": {USUAL: lambda b: _product(b, 3), "no features": lambda b: _product(b, 0)},
    "promotion": {USUAL: _promotion, "a fixed amount off": lambda b: _promotion(b, fixed=True)},
    "refund": {USUAL: lambda b: (b.payment(b.card()).id, {"amount": b.rng.randrange(50, 290)})},
    "history": {USUAL: lambda b: b.member(b.invoice(b.customer()).customer)},
    "standing": {USUAL: lambda b: b.subscription().id},
    "contact": {USUAL: lambda b: b.member(b.customer())},
    "prices": {USUAL: lambda b: b.price("month").product},
}
# The README names these too, but no sample shows them.
UNSAMPLED: dict[str, States] = {
    "refunds": {"over 100 refunds": _many_refunds},
    "invoice_payment": {"over 10 attached payments": _many_parts},
    "invoice_subscription": {"a renewal": lambda b: _renewed(b, "month").latest_invoice},
    "lines": {"over 10 lines": _many_lines},
    "upcoming": {
        "renewed": lambda b: b.member(_renewed(b, "month").customer),
        "over 100 subscriptions": _many_subscriptions,
    },
    "period": {
        "renewed": lambda b: _renewed(b, "month").id,
        "only some items renewed": lambda b: _renewed(b, "year", "month", "year").id,
    },
    "history": {"over 100 invoices": _many_invoices},
    "prices": {"over 100 prices": _many_prices},
}
_IN_YEN = "in yen"
_HAVE_AMOUNTS = (
    "receipt refunds payment_invoice session checkout lines tax upcoming extra subscribe refund"
)


def rare_states(route: Route) -> list[str]:
    return [state for state in STATES[route.name] if state != USUAL]


def unsampled_states(route: Route) -> list[str]:
    return [*UNSAMPLED.get(route.name, ()), *[_IN_YEN] * (route.name in _HAVE_AMOUNTS.split())]


def sample_cases(b: AccountFiller, routes: Sequence[Route], *, rare: bool) -> list[Case]:
    return [
        _case(b, route, state)
        for route in routes
        for state in [USUAL, *(rare_states(route) if rare else ())]
    ]


def hidden_cases(b: AccountFiller, routes: Sequence[Route]) -> list[Case]:
    """Reads come first. Neither the order nor an id tells a server which state it is asked for."""
    wanted = [(r, state) for r in routes for state in (*STATES[r.name], *unsampled_states(r))]
    wanted += [(route, USUAL) for route in routes if route.breaks_in]
    wanted += [(route, PROBED) for route in routes if route.is_write or route.subject == "member"]
    b.rng.shuffle(wanted)
    yen = b.in_yen()
    cases = [_case(yen if state == _IN_YEN else b, route, state) for route, state in wanted]
    usual = {case.route.name: case for case in cases if case.state == USUAL}
    # Sent again, each of these bills or refunds again.
    cases += [c for c in usual.values() if c.route.is_write and c.route.subject != "subscription"]
    for route in routes:
        unknown = "7" if route.subject == "member" else f"{_PREFIXES[route.subject]}_unknown"
        cases.append(Case(route, UNKNOWN, unknown, usual[route.name].body))
    return sorted(cases, key=lambda case: case.route.is_write)


def _case(b: AccountFiller, route: Route, state: str) -> Case:
    states = STATES[route.name] | UNSAMPLED.get(route.name, {})
    target = states.get(state, states[USUAL])(b)
    if isinstance(target, str):
        return Case(route, state, target)
    return Case(route, state, *target)
