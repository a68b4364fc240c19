"""An event's extras, and how many are left."""

from boxoffice import audit, db, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.fields import Body
from boxoffice.orders import store

_LOWEST_PRICE = 100


def get(extra_id: int) -> Row:
    extra = db.one("SELECT * FROM extras WHERE id = ?", extra_id)
    if extra is None:
        raise NotFound("extra")
    return extra


def taken(extra_id: int) -> int:
    return db.number(
        f"""
        SELECT sum(x.quantity) FROM order_extras x JOIN orders o ON o.id = x.order_id
        WHERE x.extra_id = ? AND x.status != 'returned' AND o.status IN {db.among(store.OPEN)}
        """,
        extra_id,
    )


def available(extra: Row) -> int:
    return extra["stock"] - taken(extra["id"])


def create(actor: Row, event_id: int, data: Body) -> int:
    name = fields.text(data, "name", 100)
    with db.transaction():
        events.require_not_cancelled(events.get(event_id))
        extra_id = db.insert(
            "extras",
            event_id=event_id,
            name=name,
            price=fields.integer(data, "price", _LOWEST_PRICE),
            stock=fields.integer(data, "stock"),
        )
        audit.record(actor, "added an extra", f"event {event_id}", name=name)
    return extra_id


def change(actor: Row, extra_id: int, data: Body) -> None:
    with db.transaction():
        extra = get(extra_id)
        events.require_not_cancelled(events.get(extra["event_id"]))
        price = fields.optional_integer(data, "price", _LOWEST_PRICE) or extra["price"]
        stock = fields.optional_integer(data, "stock") or extra["stock"]
        if stock < taken(extra_id):
            raise Refused("stock_taken", f"{taken(extra_id)} have been ordered already.")
        db.update("extras", extra_id, price=price, stock=stock)
        subject = f"event {extra['event_id']}"
        audit.record(actor, f"changed {extra['name']}", subject, price=price, stock=stock)


def sales_of(event_id: int) -> int:
    return db.number(
        """
        SELECT sum(x.quantity * x.unit_price)
        FROM order_extras x JOIN orders o ON o.id = x.order_id
        WHERE o.event_id = ? AND o.status = 'paid' AND x.status != 'returned'
        """,
        event_id,
    )


def view(extra: Row) -> Row:
    return {
        "id": extra["id"],
        "name": extra["name"],
        "price": extra["price"],
        "stock": extra["stock"],
        "available": available(extra),
    }


def of_event(event_id: int) -> list[Row]:
    found = db.rows("SELECT * FROM extras WHERE event_id = ? ORDER BY id", event_id)
    return [view(extra) for extra in found]
