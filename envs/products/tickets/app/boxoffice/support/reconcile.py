"""Compares our payments with Stripe's charges, for the accountant. It changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from boxoffice import clock, db, money
from boxoffice.db import Row
from boxoffice.payments import gateway, records


@dataclass(frozen=True)
class Difference:
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def _charges(start: int, end: int) -> list[Row]:
    listing = gateway.api().charges.list({"created": {"gte": start, "lt": end}, "limit": 100})
    return [charge for charge in gateway.every(listing) if charge["status"] == "succeeded"]


def _sent_back(payment_id: int) -> int:
    return db.number(
        "SELECT sum(amount) FROM refunds WHERE payment_id = ? AND status = 'sent'", payment_id
    )


def _compare(payment: Row, charge: Row) -> Iterator[str]:
    if payment["status"] != "succeeded":
        yield f"it is {payment['status']} here, and has succeeded at Stripe"
    if payment["amount"] != charge["amount_captured"]:
        ours, theirs = money.spoken(payment["amount"]), money.spoken(charge["amount_captured"])
        yield f"we took {ours}, and Stripe says {theirs}"
    sent = _sent_back(payment["id"])
    if sent != charge["amount_refunded"]:
        ours, theirs = money.spoken(sent), money.spoken(charge["amount_refunded"])
        yield f"we refunded {ours}, and Stripe says {theirs}"


def _ours(start: int, end: int) -> list[Row]:
    return db.rows(
        """
        SELECT * FROM payments
        WHERE status = 'succeeded' AND coalesce(intent_id, charge_id) IS NOT NULL
          AND created_at >= ? AND created_at < ?
        ORDER BY id
        """,
        start,
        end,
    )


def differences(first: date, last: date) -> Iterator[Difference]:
    """A payment made around midnight can be on another date at Stripe, and is then listed."""
    start, end = clock.midnight(first), clock.midnight(last) + clock.DAY
    matched = set()
    for charge in _charges(start, end):
        payment = records.by_stripe_ids(charge["payment_intent"], charge["id"])
        if payment is None:
            amount = money.spoken(charge["amount_captured"])
            yield Difference(charge["id"], f"{amount} at Stripe is not one of our payments")
            continue
        matched.add(payment["id"])
        for text in _compare(payment, charge):
            yield Difference(f"payment {payment['id']}", text)
    for payment in _ours(start, end):
        if payment["id"] not in matched:
            yield Difference(f"payment {payment['id']}", "Stripe has no such charge on these dates")
