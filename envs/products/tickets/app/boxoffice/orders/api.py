from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.db import Row
from boxoffice.orders import cancellation, checkout, store, views

routes = Blueprint("orders", __name__, url_prefix="/api")


@routes.post("/quotes")
def quote() -> Row:
    return views.quote_view(checkout.quote(auth.buyer()["id"], fields.body()))


@routes.post("/orders")
def place_order() -> Row:
    buyer = auth.buyer()
    order_id = checkout.order(buyer["id"], fields.body())
    return views.order_view(store.get(order_id), buyer["id"])


@routes.get("/orders")
def list_orders() -> Row:
    buyer = auth.buyer()
    return {"data": [views.order_view(order, buyer["id"]) for order in store.of_buyer(buyer["id"])]}


@routes.get("/orders/<int:order_id>")
def show_order(order_id: int) -> Row:
    buyer = auth.buyer()
    return views.order_view(store.owned(buyer["id"], order_id), buyer["id"])


@routes.get("/staff/orders")
def search_orders() -> Row:
    auth.staff_member("clerk")
    found = store.search(fields.query_id("event"), fields.query_email("email"))
    return {"data": [views.order_view(order, None) for order in found]}


@routes.get("/staff/orders/<int:order_id>")
def show_any_order(order_id: int) -> Row:
    auth.staff_member("clerk")
    return views.order_view(store.get(order_id), None)


@routes.post("/staff/orders/<int:order_id>/cancel")
def cancel_order(order_id: int) -> Row:
    cancellation.cancel_order(auth.staff_member(), order_id)
    return views.order_view(store.get(order_id), None)
