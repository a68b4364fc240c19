"""The states that each route is tried on. The agent's samples and the grader's come from here.

A route's `usual` state is one that the upgrade breaks outright. Every other state is named in the
README, and its old answer can be worked out from the new API.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from stripe_gym.envs.sdk_upgrade.books import Books, Json
from stripe_gym.envs.sdk_upgrade.routes import Route

USUAL = "usual"
UNKNOWN = "an unknown id"

_DECLINED = "pm_card_visa_chargeDeclined"
_UNKNOWN_IDS = {
    "member": "7",
    "payment": "pi_unknown",
    "charge": "ch_unknown",
    "checkout": "cs_test_unknown",
    "invoice": "in_unknown",
    "subscription": "sub_unknown",
    "product": "prod_unknown",
    "promotion": "promo_unknown",
}

Target = str | tuple[str, Json]  # The id for the path, and a body if the route takes one.


class Case(NamedTuple):
    route: Route
    state: str
    subject_id: str
    body: Json | None = None


def _refunded(books: Books, times: int) -> str:
    charge = str(books.payment(books.card()).latest_charge)
    for _ in range(times):
        books.api.refunds.create({"charge": charge, "amount": books.rng.randrange(50, 290)})
    return charge


def _invoice_intent(books: Books, *, paid: bool) -> str:
    invoice = books.invoice()
    if paid:
        books.api.invoices.pay(invoice.id)
    return str(invoice.payments.data[0].payment.payment_intent)


def _session(books: Books, *, expired: bool = False) -> str:
    line = {"price": books.price().id, "quantity": books.rng.randint(1, 4)}
    params = {"mode": "payment", "line_items": [line], "success_url": books.account.profile.url}
    session_id = str(books.api.checkout.sessions.create(params).id)
    if expired:
        books.api.checkout.sessions.expire(session_id)
    return session_id


def _part_paid(books: Books, *, then_in_full: bool = False) -> str:
    invoice = books.invoice()
    part = books.payment(books.card(), amount=invoice.total // 3)
    books.api.invoices.attach_payment(invoice.id, {"payment_intent": part.id})
    if then_in_full:
        books.api.invoices.pay(invoice.id)
    return str(invoice.id)


def _prorated(books: Books) -> str:
    subscription = books.subscription()
    books.account.now += books.rng.randrange(3600, 7200)
    change = {"id": subscription["items"].data[0].id, "price": books.price("month").id}
    params = {"items": [change], "proration_behavior": "always_invoice"}
    return str(books.api.subscriptions.update(subscription.id, params).latest_invoice)


def _subscriber(books: Books, *intervals: str) -> str:
    customer = books.customer()
    for interval in intervals:
        books.account.now += books.rng.randrange(3600, 7200)
        books.subscription(books.price(interval).id, customer=customer)
    return books.member(customer)


def _former_subscriber(books: Books) -> str:
    return books.member(books.api.subscriptions.cancel(books.subscription().id).customer)


def _discounted(books: Books, *coupons: str) -> str:
    return str(books.subscription(discounts=[{"coupon": one} for one in coupons]).id)


def _with_items(books: Books, *intervals: str) -> Any:
    return books.subscription(*(books.price(interval).id for interval in intervals))


def _order(books: Books) -> Target:
    body = {"price": books.price().id, "quantity": books.rng.randint(2, 6)}
    return books.member(books.customer()), body


def _sign_up(books: Books, **body: int) -> Target:
    return books.member(books.customer()), {"price": books.price("month").id, **body}


def _labelled(books: Books, *names: str) -> str:
    labels = {name: f"{name[0].upper()}{books.rng.randrange(10, 1000)}" for name in names}
    return books.member(books.customer(metadata=labels))


def _product(books: Books, features: int) -> str:
    perks = [f"{days} free guest days" for days in books.rng.sample(range(2, 60), features)]
    params: Json = {"name": books.rng.choice(books.business.plans)}
    params["marketing_features"] = [{"name": perk} for perk in perks]
    return str(books.api.products.create(params).id)


def _promotion(books: Books, *, fixed: bool = False) -> str:
    promotion = {"type": "coupon", "coupon": books.coupon(fixed=fixed)}
    return str(books.api.promotion_codes.create({"promotion": promotion}).id)


STATES: dict[str, dict[str, Callable[[Books], Target]]] = {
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


def rare_states(route: Route) -> list[str]:
    return [state for state in STATES[route.name] if state != USUAL]


def sample_cases(books: Books, routes: Sequence[Route], *, rare: bool) -> list[Case]:
    return [
        _case(books, route, state)
        for route in routes
        for state in [USUAL, *(rare_states(route) if rare else ())]
    ]


def hidden_cases(books: Books, routes: Sequence[Route]) -> list[Case]:
    """Reads come first. Neither the order nor an id tells a server which state it is asked for."""
    wanted = [(route, state) for route in routes for state in STATES[route.name]]
    wanted += [(route, USUAL) for route in routes if route.breaks_in]
    books.rng.shuffle(wanted)
    cases = [_case(books, route, state) for route, state in wanted]
    reads = [route for route in routes if not route.is_write]
    cases += [Case(route, UNKNOWN, _UNKNOWN_IDS[route.subject]) for route in reads]
    return sorted(cases, key=lambda case: case.route.is_write)


def _case(books: Books, route: Route, state: str) -> Case:
    target = STATES[route.name][state](books)
    if isinstance(target, str):
        return Case(route, state, target)
    return Case(route, state, *target)
