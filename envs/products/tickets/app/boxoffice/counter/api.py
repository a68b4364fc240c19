from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.counter.sale import CounterSale
from boxoffice.db import Row
from boxoffice.orders import store, views

routes = Blueprint("counter", __name__, url_prefix="/api/staff")


@routes.post("/sales")
def sell() -> Row:
    order_id = CounterSale(auth.staff_member("clerk"), fields.body()).ring_up()
    return views.order_view(store.get(order_id), None)
