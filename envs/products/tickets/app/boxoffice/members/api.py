from flask import Blueprint, render_template

from boxoffice import auth
from boxoffice.db import Row
from boxoffice.members import benefits, billing, memberships

routes = Blueprint("members", __name__, template_folder="templates")


@routes.get("/api/membership")
def show_membership() -> Row:
    return memberships.view(auth.buyer()["id"])


@routes.post("/api/membership")
def join() -> Row:
    buyer = auth.buyer()
    billing.join(buyer["id"])
    return memberships.view(buyer["id"])


@routes.delete("/api/membership")
def cancel() -> Row:
    buyer = auth.buyer()
    billing.cancel(buyer["id"])
    return memberships.view(buyer["id"])


@routes.get("/membership")
def membership_page() -> str:
    buyer = auth.buyer()
    running = memberships.current(buyer["id"])
    return render_template(
        "membership.html",
        membership=memberships.view(buyer["id"]),
        saved=benefits.saved_with(running["id"]) if running else 0,
    )


@routes.get("/office/members")
def members_page() -> str:
    auth.staff_member("clerk")
    return render_template("members.html", members=memberships.roll())
