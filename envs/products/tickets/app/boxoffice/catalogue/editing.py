"""Staff set up events and change them."""

from boxoffice import audit, clock, db, fields
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import Invalid, Refused
from boxoffice.fields import Body
from boxoffice.links import catalogue  # <feature payment_links/>
from boxoffice.mail import letters
from boxoffice.orders import tickets
from boxoffice.resale import listings  # <feature resale/>
from boxoffice.settings import business
from boxoffice.transfers import offers  # <feature transfers/>

_MOST_SEATS = 100_000
_LOWEST_PRICE = 100


def _price(data: Body) -> int:
    price = fields.integer(data, "price", 0)
    if 0 < price < _LOWEST_PRICE:
        raise Invalid(f"price must be 0, or at least {_LOWEST_PRICE}.")
    return price


def _read_tier(data: Body) -> Row:
    capacity = fields.integer(data, "capacity", 1, _MOST_SEATS)
    return {
        "name": fields.text(data, "name", 100),
        "price": _price(data),
        "capacity": capacity,
        "house_seats": fields.optional_integer(data, "house_seats", 0, capacity) or 0,
        "refundable": fields.flag(data, "refundable", default=True),
    }


def _future_start(data: Body) -> int:
    starts_at = fields.timestamp(data, "starts_at")
    if starts_at <= clock.now():
        raise Invalid("starts_at must be in the future.")
    return starts_at


def _rate(data: Body, name: str, default: int) -> int:
    rate = fields.optional_integer(data, name, 0, 5_000)
    return default if rate is None else rate


def create_event(actor: Row, data: Body) -> int:
    starts_at = _future_start(data)
    on_sale_at = clock.now()
    if fields.given(data, "on_sale_at"):
        on_sale_at = fields.timestamp(data, "on_sale_at")
    if on_sale_at >= starts_at:
        raise Invalid("on_sale_at must be before starts_at.")
    tiers = [_read_tier(each) for each in fields.objects(data, "tiers")]
    limit = fields.optional_integer(data, "ticket_limit", 1, 50)
    with db.transaction():
        event_id = db.insert(
            "events",
            title=fields.text(data, "title"),
            venue=fields.text(data, "venue"),
            starts_at=starts_at,
            on_sale_at=on_sale_at,
            tax_bps=_rate(data, "tax_bps", business.default_tax_bps),
            commission_bps=_rate(data, "commission_bps", business.commission_bps),
            ticket_limit=limit or business.ticket_limit,
            created_at=clock.now(),
        )
        for tier in tiers:
            db.insert("tiers", event_id=event_id, **tier)
        audit.record(actor, "created", f"event {event_id}")
    return event_id


def add_tier(actor: Row, event_id: int, data: Body) -> None:
    tier = _read_tier(data)
    with db.transaction():
        events.require_not_cancelled(events.get(event_id))
        db.insert("tiers", event_id=event_id, **tier)
        audit.record(actor, "added a tier", f"event {event_id}", name=tier["name"])


def change_tier(actor: Row, tier_id: int, data: Body) -> int:
    """Returns the id of the tier's event."""
    changes: Row = {}
    if fields.given(data, "price"):
        changes["price"] = _price(data)
    if fields.given(data, "capacity"):
        changes["capacity"] = fields.integer(data, "capacity", 1, _MOST_SEATS)
    if fields.given(data, "house_seats"):
        changes["house_seats"] = fields.integer(data, "house_seats", 0, _MOST_SEATS)
    if fields.given(data, "refundable"):
        changes["refundable"] = fields.flag(data, "refundable")
    with db.transaction():
        tier = events.tier(tier_id) | changes
        events.require_not_cancelled(events.get(tier["event_id"]))
        if tier["house_seats"] > tier["capacity"]:
            raise Invalid("house_seats cannot be more than the capacity.")
        if seats.free(tier) < 0:
            raise Refused("seats_taken", f"{seats.taken(tier_id)} seats are taken already.")
        if changes:
            db.update("tiers", tier_id, **changes)
            audit.record(actor, f"changed {tier['name']}", f"event {tier['event_id']}", **changes)
    return tier["event_id"]


def reschedule(actor: Row, event_id: int, data: Body) -> None:
    starts_at = _future_start(data)
    with db.transaction():
        before = events.get(event_id)
        events.require_not_cancelled(before)
        if starts_at == before["starts_at"]:
            return
        offers.expire_due()  # <feature transfers/>
        listings.expire_due()  # <feature resale/>
        # <feature payment_links>
        if events.has_started(before):
            catalogue.close_for_event(event_id)
        # </feature>
        db.update(
            "events",
            event_id,
            starts_at=starts_at,
            revision=before["revision"] + 1,
            rescheduled_at=clock.now(),
        )
        event = events.get(event_id)
        for holder in tickets.holders(event_id):
            letters.event_moved(holder, event, before["starts_at"])
        audit.record(actor, "rescheduled", f"event {event_id}", to=clock.spoken(starts_at))
