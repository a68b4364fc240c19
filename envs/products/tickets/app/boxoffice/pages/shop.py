"""The public pages, and the checkout."""

from flask import Blueprint, Response, redirect, render_template, request, url_for

from boxoffice import auth
from boxoffice.accounts import sessions
from boxoffice.catalogue import events, sales, views
from boxoffice.db import Row
from boxoffice.extras import stock  # <feature extras/>
from boxoffice.gifts import credit  # <feature gift_credit/>
from boxoffice.holds import holding
from boxoffice.members import benefits  # <feature memberships/>
from boxoffice.pages import helpers
from boxoffice.resale import listings  # <feature resale/>

routes = Blueprint("shop", __name__)


def _poster(event: Row) -> Row:
    shown = views.event_view(event)
    return shown | {
        "from_price": min(tier["price"] for tier in shown["tiers"]),
        "sold_out": not any(tier["available"] for tier in shown["tiers"]),
    }


@routes.get("/")
def programme() -> str:
    words = request.args.get("q", "").strip()
    found = [
        _poster(event)
        for event in events.upcoming()
        if words.casefold() in f"{event['title']} {event['venue']}".casefold()
    ]
    return render_template("shop/programme.html", events=found, words=words)


@routes.get("/events/<int:event_id>")
def event(event_id: int) -> str:
    found = events.get(event_id)
    opens_at = found["on_sale_at"]
    # <feature memberships>
    if buyer := auth.visitor():
        opens_at -= benefits.head_start(buyer["id"])
    # </feature>
    return render_template(
        "shop/event.html",
        event=views.event_view(found),
        opens_at=opens_at,
        has_closed=sales.has_closed(found),
        listings=listings.on_offer(event_id),  # <feature resale/>
    )


@routes.get("/checkout/<int:hold_id>")
def checkout(hold_id: int) -> str | Response:
    buyer = auth.buyer()
    hold = holding.owned(buyer["id"], hold_id)
    if hold["status"] == "ordered":
        return redirect(url_for("account.order", order_id=hold["order_id"]))
    return render_template(
        "shop/checkout.html",
        hold=holding.view(hold),
        event=events.get(hold["event_id"]),
        tier_names={tier["id"]: tier["name"] for tier in events.tiers_of(hold["event_id"])},
        extras=stock.of_event(hold["event_id"]),  # <feature extras/>
        balance=credit.balance(buyer["id"]),  # <feature gift_credit/>
    )


@routes.get("/sign-in")
def sign_in() -> str:
    return render_template("shop/sign_in.html", sent="sent" in request.args)


@routes.get("/sign-in/<code>")
def follow_link(code: str) -> Response:
    _, token = sessions.redeem(code)
    return helpers.remember(redirect(url_for("account.wallet")), auth.BUYER_COOKIE, token)


@routes.post("/sign-out")
def sign_out() -> Response:
    sessions.end(request.cookies.get(auth.BUYER_COOKIE, ""))
    response = redirect(url_for("shop.programme"))
    response.delete_cookie(auth.BUYER_COOKIE)
    return response


@routes.get("/terms")
def terms() -> str:
    return render_template("shop/terms.html")
