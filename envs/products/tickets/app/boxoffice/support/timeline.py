"""All that happened to an order, for answering a buyer's question."""

from collections.abc import Iterator

from boxoffice import audit, clock, db, money
from boxoffice.db import Row
from boxoffice.orders import store, tickets
from boxoffice.payments import records
from boxoffice.refunds import grants

Moment = tuple[int, str]


def _payments(order_id: int) -> Iterator[Moment]:
    for payment in records.of_order(order_id):
        what = f"payment {payment['id']} of {money.spoken(payment['amount'])}"
        at_stripe = payment["intent_id"] or payment["charge_id"] or payment["method"]
        yield payment["created_at"], f"{what} ({at_stripe}) is {payment['status']}"
        for dispute in db.rows("SELECT * FROM disputes WHERE payment_id = ?", payment["id"]):
            yield dispute["opened_at"], f"{what} was disputed: {dispute['reason']}"
            if dispute["closed_at"]:
                yield dispute["closed_at"], f"the dispute was {dispute['status']}"


def _refunds(order_id: int) -> Iterator[Moment]:
    for refund in grants.of_order(order_id):
        what = f"refund {refund['id']} of {money.spoken(refund['amount'])}"
        yield refund["created_at"], f"{what} ({refund['reason']}) is {refund['status']}"


def _scans(order_id: int) -> Iterator[Moment]:
    for ticket in tickets.of_order(order_id):
        if ticket["scanned_at"]:
            yield ticket["scanned_at"], f"ticket {ticket['id']} was scanned"


def _mail(order_id: int) -> Iterator[Moment]:
    for mail in db.rows("SELECT * FROM mail WHERE order_id = ? ORDER BY id", order_id):
        yield mail["created_at"], f"mail {mail['kind']} to {mail['recipient']}"


def _staff(order_id: int) -> Iterator[Moment]:
    for entry in audit.about(f"order {order_id}"):
        yield entry["created_at"], f"{entry['actor']} {entry['action']} {entry['detail']}".strip()


def _heading(order: Row) -> Moment:
    total = money.spoken(order["total"])
    return order["created_at"], f"placed by {order['channel']} for {total}; it is {order['status']}"


def lines(order_id: int) -> list[str]:
    moments = [_heading(store.get(order_id))]
    for source in (_payments, _refunds, _scans, _staff, _mail):
        moments.extend(source(order_id))
    moments.sort(key=lambda moment: moment[0])
    return [f"{clock.spoken(at)}  {text}" for at, text in moments]
