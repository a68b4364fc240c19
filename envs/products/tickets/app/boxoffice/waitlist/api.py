from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.waitlist import entries

routes = Blueprint("waitlist", __name__, template_folder="templates")


@routes.post("/api/waitlist")
def join() -> Row:
    buyer = auth.buyer()
    body = fields.body()
    entry_id = entries.join(
        buyer["id"], fields.identifier(body, "tier"), fields.integer(body, "quantity")
    )
    return entries.view(entries.owned(buyer["id"], entry_id))


@routes.get("/api/waitlist")
def list_entries() -> Row:
    return {"data": [entries.view(entry) for entry in entries.of_buyer(auth.buyer()["id"])]}


@routes.delete("/api/waitlist/<int:entry_id>")
def leave(entry_id: int) -> Row:
    buyer = auth.buyer()
    entries.leave(buyer["id"], entry_id)
    return entries.view(entries.owned(buyer["id"], entry_id))


@routes.get("/api/staff/tiers/<int:tier_id>/waitlist")
def show_queue(tier_id: int) -> Row:
    auth.staff_member("clerk")
    waiting = entries.queue(events.tier(tier_id)["id"])
    return {"data": [entries.view(entry) | {"email": entry["email"]} for entry in waiting]}


@routes.get("/waiting")
def waiting_page() -> str:
    return render_template("waiting.html", entries=entries.of_buyer(auth.buyer()["id"]))
