from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.promos import campaigns

routes = Blueprint("promos", __name__, template_folder="templates")


@routes.post("/api/staff/promos")
def create_promo() -> Row:
    return campaigns.view(campaigns.get(campaigns.create(auth.staff_member(), fields.body())))


@routes.get("/api/staff/promos/<int:promo_id>")
def show_promo(promo_id: int) -> Row:
    auth.staff_member("clerk")
    return campaigns.view(campaigns.get(promo_id))


@routes.post("/api/staff/promos/<int:promo_id>/disable")
def disable_promo(promo_id: int) -> Row:
    campaigns.disable(auth.staff_member(), promo_id)
    return campaigns.view(campaigns.get(promo_id))


@routes.get("/office/promos")
def promos_page() -> str:
    auth.staff_member("clerk")
    return render_template("promos.html", promos=campaigns.listed(), events=events.upcoming())
