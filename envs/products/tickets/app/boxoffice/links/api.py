from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.links import catalogue

routes = Blueprint("links", __name__, template_folder="templates")


@routes.post("/api/staff/links")
def create_link() -> Row:
    return catalogue.view(catalogue.get(catalogue.create(auth.staff_member(), fields.body())))


@routes.get("/api/staff/links/<int:link_id>")
def show_link(link_id: int) -> Row:
    auth.staff_member("clerk")
    return catalogue.view(catalogue.get(link_id))


@routes.post("/api/staff/links/<int:link_id>/close")
def close_link(link_id: int) -> Row:
    catalogue.close(auth.staff_member(), link_id)
    return catalogue.view(catalogue.get(link_id))


@routes.get("/office/events/<int:event_id>/links")
def links_page(event_id: int) -> str:
    auth.staff_member("clerk")
    return render_template(
        "links.html",
        event=events.get(event_id),
        tiers=events.tiers_of(event_id),
        links=catalogue.of_event(event_id),
    )
