from flask import Blueprint

from boxoffice import auth, fields
from boxoffice.catalogue import editing, events, views
from boxoffice.db import Row
from boxoffice.orders import cancellation

routes = Blueprint("catalogue", __name__, url_prefix="/api")


@routes.get("/events")
def list_events() -> Row:
    return {"data": [views.event_view(event) for event in events.upcoming()]}


@routes.get("/events/<int:event_id>")
def show_event(event_id: int) -> Row:
    return views.event_view(events.get(event_id))


@routes.post("/staff/events")
def create_event() -> Row:
    return show_event(editing.create_event(auth.staff_member(), fields.body()))


@routes.post("/staff/events/<int:event_id>/tiers")
def add_tier(event_id: int) -> Row:
    editing.add_tier(auth.staff_member(), event_id, fields.body())
    return show_event(event_id)


@routes.patch("/staff/tiers/<int:tier_id>")
def change_tier(tier_id: int) -> Row:
    return show_event(editing.change_tier(auth.staff_member(), tier_id, fields.body()))


@routes.post("/staff/events/<int:event_id>/reschedule")
def reschedule(event_id: int) -> Row:
    editing.reschedule(auth.staff_member(), event_id, fields.body())
    return show_event(event_id)


@routes.post("/staff/events/<int:event_id>/cancel")
def cancel_event(event_id: int) -> Row:
    cancellation.cancel_event(auth.staff_member(), event_id)
    return show_event(event_id)
