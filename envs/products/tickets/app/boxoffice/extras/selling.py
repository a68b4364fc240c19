"""Extras in an order."""

from boxoffice import audit, db, fields, money
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import Invalid, Refused
from boxoffice.extras import stock
from boxoffice.fields import Body
from boxoffice.orders import store, tickets
from boxoffice.pricing.basket import Basket
from boxoffice.settings import business


def _priced(basket: Basket, item: Body) -> Row:
    extra = stock.get(fields.identifier(item, "extra"))
    quantity = fields.integer(item, "quantity")
    if extra["event_id"] != basket.event["id"]:
        raise Invalid(f"{extra['name']} is for another event.")
    if quantity > business.extras_limit * len(basket.lines):
        raise Refused("too_many_extras", f"You can have {business.extras_limit} for each ticket.")
    if quantity > stock.available(extra):
        raise Refused("extra_sold_out", f"{extra['name']}: {stock.available(extra)} left.")
    tax = money.bps_of(extra["price"], events.tax_bps(basket.event))
    return {
        "extra": extra["id"],
        "name": extra["name"],
        "quantity": quantity,
        "unit_price": extra["price"],
        "unit_tax": tax,
        "total": (extra["price"] + tax) * quantity,
    }


def add(basket: Basket, data: Body) -> None:
    if data.get("extras") in (None, []):
        return
    chosen = tuple(_priced(basket, item) for item in fields.objects(data, "extras"))
    if len({each["extra"] for each in chosen}) != len(chosen):
        raise Invalid("extras names an extra twice.")
    basket.extras = chosen


def record(order_id: int, basket: Basket) -> None:
    for each in basket.extras:
        db.insert(
            "order_extras",
            order_id=order_id,
            extra_id=each["extra"],
            quantity=each["quantity"],
            unit_price=each["unit_price"],
            unit_tax=each["unit_tax"],
        )


def _lines(order_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT x.id, x.extra_id AS extra, e.name, x.quantity, x.status,
               (x.unit_price + x.unit_tax) * x.quantity AS total
        FROM order_extras x JOIN extras e ON e.id = x.extra_id
        WHERE x.order_id = ? ORDER BY x.id
        """,
        order_id,
    )


def _uncollected(order_id: int) -> list[Row]:
    return [line for line in _lines(order_id) if line["status"] == "ordered"]


def collect(actor: Row, order_id: int) -> None:
    with db.transaction():
        order = store.get(order_id)
        waiting = _uncollected(order_id)
        if order["status"] != "paid" or standing.order_in_dispute(order_id) or not waiting:
            raise Refused("nothing_to_collect", "This order has nothing to collect.")
        for line in waiting:
            db.update("order_extras", line["id"], status="collected")
        audit.record(actor, "handed out extras", f"order {order_id}")


def return_with_last_ticket(order_id: int) -> int:
    if tickets.seated_in(order_id):
        return 0
    returned = _uncollected(order_id)
    for line in returned:
        db.update("order_extras", line["id"], status="returned")
    return sum(line["total"] for line in returned)


def of_order(order: Row) -> list[Row]:
    lines = _lines(order["id"])
    if store.is_open(order):
        return lines
    return [line if line["status"] == "returned" else line | {"status": "void"} for line in lines]


def quoted(basket: Basket) -> list[Row]:
    return [each | {"status": "ordered"} for each in basket.extras]
