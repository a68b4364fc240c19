from flask import Blueprint, render_template

from boxoffice import auth, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Invalid
from boxoffice.orders import store, tickets, views
from boxoffice.upgrades import moves, terms

routes = Blueprint("upgrades", __name__, template_folder="templates")


@routes.get("/api/tickets/<int:ticket_id>/upgrade")
def price_upgrade(ticket_id: int) -> Row:
    ticket = tickets.held(auth.buyer()["id"], ticket_id)
    tier_id = fields.query_id("tier")
    if tier_id is None:
        raise Invalid("tier is missing.")
    return {"charged": terms.work_out(ticket, events.tier(tier_id)).charged}


@routes.post("/api/tickets/<int:ticket_id>/upgrade")
def upgrade(ticket_id: int) -> Row:
    buyer = auth.buyer()
    body = fields.body()
    done = moves.upgrade(
        buyer["id"],
        ticket_id,
        fields.identifier(body, "tier"),
        fields.optional_text(body, "payment_method"),
    )
    ticket = tickets.get(done["new_ticket_id"])
    return {
        "charged": done["charged"],
        "ticket": tickets.view(ticket, buyer["id"]),
        "order": views.order_view(store.get(ticket["order_id"]), buyer["id"]),
    }


@routes.get("/tickets/<int:ticket_id>/upgrade")
def upgrade_page(ticket_id: int) -> str:
    ticket = tickets.held(auth.buyer()["id"], ticket_id)
    return render_template(
        "upgrade.html",
        ticket=ticket,
        event=events.get(ticket["event_id"]),
        choices=terms.choices(ticket),
    )
