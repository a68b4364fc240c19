"""A buyer's own pages."""

from flask import Blueprint, render_template

from boxoffice import auth
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.holds import holding
from boxoffice.orders import store, tickets, views
from boxoffice.payments import history
from boxoffice.refunds import returns

routes = Blueprint("account", __name__)


@routes.get("/tickets")
def wallet() -> str:
    buyer = auth.buyer()
    by_event: dict[int, list[Row]] = {}
    for held in tickets.held_by(buyer["id"]):
        shown = tickets.view(held, buyer["id"]) | {"name": events.tier(held["tier_id"])["name"]}
        by_event.setdefault(held["event_id"], []).append(shown)
    outings = [events.get(event_id) | {"tickets": held} for event_id, held in by_event.items()]
    outings.sort(key=lambda outing: (events.has_started(outing), outing["starts_at"]))
    return render_template(
        "account/wallet.html", outings=outings, holds=holding.live_for(buyer["id"])
    )


@routes.get("/tickets/<int:ticket_id>")
def ticket(ticket_id: int) -> str:
    buyer = auth.buyer()
    held = tickets.held(buyer["id"], ticket_id)
    found = events.get(held["event_id"])
    return render_template(
        "account/ticket.html",
        ticket=tickets.view(held, buyer["id"]),
        tier=events.tier(held["tier_id"]),
        event=found,
        doors_open_at=events.doors_open_at(found),
        is_buyer=held["buyer_id"] == buyer["id"],
    )


@routes.get("/orders")
def orders() -> str:
    buyer = auth.buyer()
    found = [
        each | {"title": events.get(each["event_id"])["title"]}
        for each in reversed(store.of_buyer(buyer["id"]))
    ]
    return render_template("account/orders.html", orders=found)


def _return_values(found: Row, event: Row) -> dict[int, int]:
    values = {}
    for each in tickets.of_order(found["id"]):
        try:
            values[each["id"]] = returns.buyer_gets(found, event, each)
        except Refused:
            continue
    return values


@routes.get("/orders/<int:order_id>")
def order(order_id: int) -> str:
    buyer = auth.buyer()
    found = store.owned(buyer["id"], order_id)
    event = events.get(found["event_id"])
    return render_template(
        "account/order.html",
        order=views.order_view(found, buyer["id"]),
        event=event,
        tier_names={tier["id"]: tier["name"] for tier in events.tiers_of(event["id"])},
        return_values=_return_values(found, event),
    )


@routes.get("/account")
def profile() -> str:
    payments = history.of_buyer(auth.buyer()["id"])
    return render_template("account/profile.html", payments=payments)
