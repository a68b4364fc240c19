# The first API, as the hotels' and kiosks' systems call it.

import logging
import re
from typing import Any

from flask import Blueprint

from boxoffice import auth, codes, db, fields
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, limits, sales, seats
from boxoffice.errors import Invalid, NotFound, Unauthorized
from boxoffice.orders import lifecycle, store, tickets
from boxoffice.partners.v1_amounts import fmt, service_charge, to_cents, to_units
from boxoffice.payments import charging, records
from boxoffice.pricing import fees
from boxoffice.pricing.basket import Basket, Line
from boxoffice.refunds import grants, returns, sending

logger = logging.getLogger(__name__)

bp = Blueprint("v1", __name__, url_prefix="/v1")

REF_RE = re.compile(r"[A-Za-z0-9_-]{1,64}")
SCANNABLE = ["issued", "valid", "used"]

Dict = dict[str, Any]


def get_partner() -> Dict:
    partner = db.one(
        "SELECT * FROM partners WHERE key_hash = ? AND active = 1", codes.digest(auth.bearer())
    )
    if not partner:
        raise Unauthorized("Bad API key.")
    return partner


def find_booking(partner: Dict, ref: str) -> Dict | None:
    return db.one(
        "SELECT o.* FROM partner_bookings k JOIN orders o ON o.id = k.order_id "
        "WHERE k.partner_id = ? AND k.ref = ? AND o.status <> 'failed'",
        partner["id"],
        ref,
    )


def get_booking(partner: Dict, ref: str) -> Dict:
    order = find_booking(partner, ref)
    if not order:
        raise NotFound("booking")
    return order


def get_state(order: Dict) -> str:
    if order["status"] == "pending":
        return "PENDING"
    if tickets.seated_in(order["id"]):
        return "OK"
    return "CANCELLED"


def serialize(ref: str, order: Dict) -> Dict:
    barcodes = []
    for t in tickets.of_order(order["id"]):
        if t["status"] in SCANNABLE and t["holder"] == order["buyer_id"]:
            barcodes.append(t["code"])
    return {
        "ref": ref,
        "order": order["id"],
        "state": get_state(order),
        "amount": fmt(order["total"]),
        "refunded": fmt(grants.granted_on_order(order["id"])),
        "barcodes": barcodes,
    }


def make_lines(partner: Dict, guest: Dict, event: Dict, tier: Dict, qty: int) -> list[Line]:
    lines = []
    for _ in range(qty):
        line = Line(tier["id"], tier["price"], bool(tier["refundable"]))
        line.fee = to_cents(service_charge(partner, guest, to_units(tier["price"])))
        line.tax = fees.tax(event, line)
        lines.append(line)
    return lines


def make_booking(partner: Dict, ref: str, params: Dict) -> int:
    qty = fields.integer(params, "qty")
    card = fields.text(params, "card")
    tier = events.tier(fields.identifier(params, "tier"))
    event = events.get(tier["event_id"])
    guest = buyers.find_or_create(fields.email(params), fields.optional_text(params, "name"))

    buyers.require_unblocked(guest["id"])
    sales.require_on_sale(event)
    limits.require_room(guest["id"], event, qty)
    seats.require_available(tier, qty)

    basket = Basket(event, guest, "partner", make_lines(partner, guest, event, tier, qty))
    order_id = store.create(basket)
    db.run(
        "INSERT OR REPLACE INTO partner_bookings (partner_id, ref, order_id) VALUES (?, ?, ?)",
        partner["id"],
        ref,
        order_id,
    )
    if basket.total > 0:
        records.start(
            guest["id"], "order", basket.total, card, order_id=order_id, event_id=event["id"]
        )
    else:
        lifecycle.mark_paid(order_id)
    logger.info("partner %s booked %s as order %s", partner["id"], ref, order_id)
    return order_id


@bp.route("/availability/<int:tier_id>", methods=["GET"])
def availability(tier_id: int) -> Dict:
    get_partner()
    tier = events.tier(tier_id)
    left = 0
    if sales.is_on_sale(events.get(tier["event_id"])):
        left = seats.available(tier)
    return {"left": left, "price": fmt(tier["price"])}


@bp.route("/bookings", methods=["POST"])
def create_booking() -> Dict:
    partner = get_partner()
    params = fields.body()
    ref = fields.text(params, "ref", 64)
    if not REF_RE.fullmatch(ref):
        raise Invalid("ref can have only letters, digits, - and _.")

    with db.transaction():
        existing = find_booking(partner, ref)
        order_id = existing["id"] if existing else make_booking(partner, ref, params)

    charging.collect_for_order(order_id)
    return serialize(ref, store.get(order_id))


@bp.route("/bookings/<ref>", methods=["GET"])
def show_booking(ref: str) -> Dict:
    return serialize(ref, get_booking(get_partner(), ref))


@bp.route("/bookings/<ref>/cancel", methods=["POST"])
def cancel_booking(ref: str) -> Dict:
    partner = get_partner()

    with db.transaction():
        order = get_booking(partner, ref)
        remaining = tickets.seated_in(order["id"])
        if remaining:
            amount = returns.grant_to_buyer(order, remaining)
            logger.info("partner %s cancelled %s, refund %s", partner["id"], ref, fmt(amount))

    sending.send_for_order(order["id"])
    return serialize(ref, store.get(order["id"]))
