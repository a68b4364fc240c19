"""Single faults in the reference solution."""

from collections.abc import Callable

from stripe_gym.envs.invoicing.task import InvoicingTask
from stripe_gym.task import Mutant

Condition = Callable[[InvoicingTask], bool]


def _has(wanted: str) -> Condition:
    """A feature, a status or the rule for prices."""
    return lambda task: wanted in (*task.spec.features, *task.spec.statuses, task.spec.price_rule)


def _a_latest_booking_is_discounted(task: InvoicingTask) -> bool:
    by_day = sorted(task.history.bookings, key=lambda each: each.day)
    latest = {(each.product, each.currency): each for each in by_day}
    return task.spec.price_rule != "commonest" and any(each.discount for each in latest.values())


def _a_booking_had_another_price(task: InvoicingTask) -> bool:
    prices = task.history.prices
    return any(
        b.amount != b.quantity * prices[b.product, b.currency] for b in task.history.bookings
    )


_MIGRATION = [
    Mutant("the oldest price is taken", "units[-1]", "units[0]", _has("latest")),
    Mutant(
        "a special rate is taken",
        "Counter(units).most_common(1)[0][0]",
        "units[-1]",
        _has("commonest"),
    ),
    Mutant(
        "a discount is left in the price",
        "(percent_paid * row",
        "(100 * row",
        _a_latest_booking_is_discounted,
    ),
    Mutant(
        "old bookings are billed at today's price",
        '"unit_amount": unit}',
        '"unit_amount": PRICES[row["product"]][row["currency"]]}',
        _a_booking_had_another_price,
    ),
    Mutant("each run adds the prices again", "if (ids[code], currency) not in priced:", "if True:"),
    Mutant(
        "existing customers are made again",
        "{each.email: each.id for each in everything(api.customers)}",
        "{}",
    ),
    Mutant("open invoices are collected", '"auto_advance": False', '"auto_advance": True'),
    Mutant("invoices have no metadata", '"metadata": metadata, ', ""),
    Mutant(
        "pending items are swept in",
        '"metadata": metadata,',
        '"metadata": metadata, "pending_invoice_items_behavior": "include",',
        lambda task: task.spec.difficulty != "easy",
    ),
    Mutant(
        "invoices are dated a day early",
        "int(day.timestamp())",
        "int(day.timestamp()) - 86400",
        _has("backdating"),
    ),
    Mutant(
        "a card payment is not attached",
        "if intent := cells[",
        "if intent := None and cells[",
        _has("card_payments"),
    ),
    Mutant(
        "a refund gets no credit note", 'if status == "refunded":', "if False:", _has("refunded")
    ),
    Mutant(
        "what is written off is voided", "mark_uncollectible(", "void_invoice(", _has("written_off")
    ),
    Mutant(
        "a changed status is ignored",
        'known and known["status"] == row["status"]',
        "known",
        _has("updates"),
    ),
]

_SERVER = [
    Mutant(
        "lists stop at their first page",
        '{"limit": 100, **filters}).auto_paging_iter()',
        "filters).data",
        lambda task: len(task.history.prices) > 10,
    ),
    Mutant("the card on file pays", ', {"payment_method": card.id}', ""),
    Mutant("an address's letter case makes a new customer", ".strip().lower()", ".strip()"),
    Mutant("a quantity of one is refused", "quantity < 1", "quantity <= 1"),
    Mutant("the card is not required", "for name in texts:", "for name in texts[:4]:"),
    Mutant(
        "3-D Secure is not a 402",
        "}, 402",
        '}, 402 if error.code == "card_declined" else 400',
    ),
    Mutant(
        "an invoice is due a day late",
        '"days_until_due": ',
        '"days_until_due": 1 + ',
        _has("pay_later"),
    ),
    Mutant("the request's id is not kept", "    if request_id:", "    if False:", _has("retries")),
    Mutant(
        "an archived price is sold",
        "for price in everything(api.prices, active=True)",
        "for price in (p for on in (True, False) for p in everything(api.prices, active=on))",
        _has("repricing"),
    ),
]

MUTANTS = [*_MIGRATION, *_SERVER]
