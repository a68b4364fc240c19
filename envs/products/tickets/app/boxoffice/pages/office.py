"""The staff's pages."""

from datetime import timedelta

from flask import Blueprint, Response, redirect, render_template, request, url_for

from boxoffice import audit, auth, clock, fields
from boxoffice.accounts import buyers, staff
from boxoffice.catalogue import events, views
from boxoffice.counter import till
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.door import scanning
from boxoffice.errors import Unauthorized
from boxoffice.extras import stock  # <feature extras/>
from boxoffice.gifts import credit  # <feature gift_credit/>
from boxoffice.mail import outbox
from boxoffice.orders import store
from boxoffice.orders import views as order_views
from boxoffice.pages import helpers
from boxoffice.partners import admin
from boxoffice.payments import history, records
from boxoffice.refunds import failures, grants
from boxoffice.reports import statements, takings

routes = Blueprint("office", __name__, url_prefix="/office")

_PAGE_SIZE = 100


@routes.get("/sign-in")
def sign_in() -> str:
    return render_template("office/sign_in.html")


@routes.post("/sign-in")
def take_token() -> Response:
    token = request.form.get("token", "").strip()
    if not token or staff.for_token(token) is None:
        raise Unauthorized("That is not a staff token.")
    return helpers.remember(redirect(url_for("office.home")), auth.STAFF_COOKIE, token)


@routes.post("/sign-out")
def sign_out() -> Response:
    response = redirect(url_for("office.sign_in"))
    response.delete_cookie(auth.STAFF_COOKIE)
    return response


@routes.get("")
def home() -> str:
    member = auth.staff_member("door")
    return render_template(
        "office/home.html",
        events=[each | scanning.head_count(each["id"]) for each in events.everything()],
        is_manager=staff.has_role(member, "manager"),
    )


@routes.get("/events/new")
def new_event() -> str:
    auth.staff_member()
    return render_template("office/new_event.html")


@routes.get("/events/<int:event_id>")
def event(event_id: int) -> str:
    auth.staff_member()
    found = events.get(event_id)
    return render_template(
        "office/event.html",
        event=found,
        statement=statements.for_event(found),
        tiers=statements.by_tier(event_id),
        channels=statements.by_channel(event_id),
        log=audit.about(f"event {event_id}"),
    )


@routes.get("/events/<int:event_id>/sell")
def sell(event_id: int) -> str:
    member = auth.staff_member("clerk")
    return render_template(
        "office/sell.html",
        event=views.event_view(events.get(event_id)),
        tiers=statements.by_tier(event_id),
        is_manager=staff.has_role(member, "manager"),
        extras=stock.of_event(event_id),  # <feature extras/>
    )


@routes.get("/events/<int:event_id>/door")
def door(event_id: int) -> str:
    auth.staff_member("door")
    found = events.get(event_id)
    return render_template(
        "office/door.html",
        event=found,
        count=scanning.head_count(event_id),
        opens_at=events.doors_open_at(found),
        closes_at=events.doors_close_at(found),
    )


def _with_names(found: list[Row]) -> list[Row]:
    return [
        each
        | {
            "name": buyers.get(each["buyer_id"])["name"],
            "title": events.get(each["event_id"])["title"],
        }
        for each in reversed(found[-_PAGE_SIZE:])
    ]


@routes.get("/orders")
def orders() -> str:
    auth.staff_member("clerk")
    event_id, email = fields.query_id("event"), fields.query_email("email")
    return render_template(
        "office/orders.html",
        orders=_with_names(store.search(event_id, email)),
        events=events.everything(),
        event_id=event_id,
        email=email or "",
    )


@routes.get("/orders/<int:order_id>")
def order(order_id: int) -> str:
    auth.staff_member("clerk")
    found = store.get(order_id)
    return render_template(
        "office/order.html",
        order=order_views.order_view(found, None),
        buyer=buyers.get(found["buyer_id"]),
        event=events.get(found["event_id"]),
        tier_names={tier["id"]: tier["name"] for tier in events.tiers_of(found["event_id"])},
        is_open=store.is_open(found),
        in_dispute=standing.order_in_dispute(order_id),
        payments=records.of_order(order_id),
        refunds=grants.of_order(order_id),
        log=audit.about(f"order {order_id}"),
        for_staff=True,
    )


@routes.get("/buyers")
def find_buyers() -> str:
    auth.staff_member("clerk")
    words = request.args.get("q", "")
    return render_template("office/buyers.html", buyers=buyers.search(words), words=words)


@routes.get("/buyers/<int:buyer_id>")
def buyer(buyer_id: int) -> str:
    auth.staff_member("clerk")
    found = buyers.get(buyer_id)
    return render_template(
        "office/buyer.html",
        buyer=buyers.view(found),
        tags=buyers.tags(found),
        orders=_with_names(store.of_buyer(buyer_id)),
        payments=history.of_buyer(buyer_id),
        mail=outbox.listed(buyers.address(found))[-_PAGE_SIZE:],
        log=audit.about(f"buyer {buyer_id}"),
        balance=credit.balance(buyer_id),  # <feature gift_credit/>
    )


@routes.get("/attention")
def attention() -> str:
    auth.staff_member("clerk")
    return render_template(
        "office/attention.html", refunds=failures.listed(), disputes=standing.listed()
    )


@routes.get("/till")
def drawer() -> str:
    auth.staff_member("clerk")
    day = fields.query_date("date") if request.args.get("date") else clock.date_of(clock.now())
    return render_template("office/till.html", date=day, drawer=till.drawer(day))


@routes.get("/takings")
def takings_page() -> str:
    auth.staff_member()
    last = fields.query_date("to") if request.args.get("to") else clock.date_of(clock.now())
    first = fields.query_date("from") if request.args.get("from") else last - timedelta(days=13)
    return render_template(
        "office/takings.html",
        period=takings.between(first, last),
        days=takings.daily(last, min((last - first).days + 1, 62)),
    )


@routes.get("/people")
def people() -> str:
    auth.staff_member()
    return render_template(
        "office/people.html",
        staff=staff.everyone(),
        roles=staff.ROLES,
        partners=admin.with_statements(),
        log=audit.latest(),
    )
