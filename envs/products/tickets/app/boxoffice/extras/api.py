from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.extras import selling, stock
from boxoffice.orders import store, views

routes = Blueprint("extras", __name__, template_folder="templates")


@routes.get("/api/events/<int:event_id>/extras")
def list_extras(event_id: int) -> Row:
    return {"data": stock.of_event(events.get(event_id)["id"])}


@routes.post("/api/staff/events/<int:event_id>/extras")
def create_extra(event_id: int) -> Row:
    return stock.view(stock.get(stock.create(auth.staff_member(), event_id, fields.body())))


@routes.patch("/api/staff/extras/<int:extra_id>")
def change_extra(extra_id: int) -> Row:
    stock.change(auth.staff_member(), extra_id, fields.body())
    return stock.view(stock.get(extra_id))


@routes.post("/api/staff/orders/<int:order_id>/collect")
def collect(order_id: int) -> Row:
    selling.collect(auth.staff_member("door"), order_id)
    return views.order_view(store.get(order_id), None)


@routes.get("/office/events/<int:event_id>/extras")
def extras_page(event_id: int) -> str:
    auth.staff_member()
    event = events.get(event_id)
    return render_template("extras.html", event=event, extras=stock.of_event(event_id))
