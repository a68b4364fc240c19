from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.orders import store, views
from boxoffice.refunds import failures, goodwill, returns

routes = Blueprint("refunds", __name__, url_prefix="/api")


def _answer(amount: int, order_id: int, viewer_id: int | None) -> Row:
    return {"refund": amount, "order": views.order_view(store.get(order_id), viewer_id)}


@routes.post("/orders/<int:order_id>/returns")
def return_tickets(order_id: int) -> Row:
    buyer = auth.buyer()
    amount = returns.by_buyer(buyer["id"], order_id, fields.identifiers(fields.body(), "tickets"))
    return _answer(amount, order_id, buyer["id"])


@routes.post("/staff/orders/<int:order_id>/returns")
def return_for_buyer(order_id: int) -> Row:
    actor = auth.staff_member()
    amount = returns.by_staff(actor, order_id, fields.identifiers(fields.body(), "tickets"))
    return _answer(amount, order_id, None)


@routes.post("/staff/orders/<int:order_id>/refunds")
def give_goodwill(order_id: int) -> Row:
    actor = auth.staff_member("clerk")
    body = fields.body()
    amount = goodwill.give(actor, order_id, fields.integer(body, "amount"), fields.reference(body))
    return _answer(amount, order_id, None)


@routes.get("/staff/refunds/failed")
def list_failed() -> Row:
    auth.staff_member("clerk")
    return {"data": failures.listed()}


@routes.post("/staff/refunds/<int:refund_id>/retry")
def retry(refund_id: int) -> Row:
    failures.retry(auth.staff_member(), refund_id)
    return {}
