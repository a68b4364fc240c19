"""Buying a listed ticket, and paying its seller."""

import logging

from boxoffice import db, money
from boxoffice.accounts import buyers, cards
from boxoffice.catalogue import events, limits
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.mail import letters
from boxoffice.orders import lifecycle, store
from boxoffice.payments import charging, records
from boxoffice.pricing import fees
from boxoffice.pricing.basket import Basket, Line
from boxoffice.refunds import grants, sending
from boxoffice.resale import listings
from boxoffice.settings import business

log = logging.getLogger(__name__)


def _basket(listing: Row, buyer_id: int) -> Basket:
    line = Line(listing["tier_id"], listing["price"], refundable=False)
    return Basket(events.get(listing["event_id"]), buyers.get(buyer_id), "resale", [line])


def priced(listing: Row, buyer_id: int) -> Basket:
    basket = _basket(listing, buyer_id)
    fees.add_booking_fees(basket)
    fees.add_tax(basket)
    return basket


def proceeds(price: int) -> int:
    return price - money.bps_of(price, business.resale_bps)


def _closed() -> Refused:
    return Refused("listing_closed", "This ticket is no longer on offer.")


def _start(listing: Row, buyer_id: int, payment_method: str | None) -> int:
    if not listings.can_be_bought(listing):
        raise _closed()
    if listing["seller_id"] == buyer_id:
        raise Refused("own_listing", "This is your own ticket.")
    buyers.require_unblocked(buyer_id)
    basket = priced(listing, buyer_id)
    limits.require_room(buyer_id, basket.event, 1)
    payment_id = records.start(
        buyer_id,
        "resale",
        basket.total,
        cards.choose(buyer_id, payment_method),
        event_id=listing["event_id"],
    )
    (line,) = basket.lines
    db.update(
        "listings",
        listing["id"],
        buyer_id=buyer_id,
        payment_id=payment_id,
        fee=line.fee,
        tax=line.tax,
    )
    return payment_id


def buy(buyer_id: int, listing_id: int, payment_method: str | None) -> int:
    """Returns the id of the new order."""
    with db.transaction():
        listing = listings.get(listing_id)
        if listing["buyer_id"] == buyer_id and listing["status"] in ("open", "sold"):
            payment_id = listing["payment_id"]
        else:
            payment_id = _start(listing, buyer_id, payment_method)
    order_id = charging.collect(payment_id)["order_id"]
    if order_id is None:
        raise _closed()
    sending.send_for_order(listing["order_id"])
    return order_id


def _pay_seller(listing: Row) -> None:
    amount = grants.on_order(listing["order_id"], proceeds(listing["price"]), "resale")
    text = f"Your ticket has found a buyer. We are refunding you {money.spoken(amount)}."
    order = store.get(listing["order_id"])
    letters.about_order(order, "ticket_resold", "Ticket sold", text, amount)


def paid(payment: Row) -> bool:
    found = listings.where("l.payment_id = ? AND l.status = 'open'", payment["id"])
    if not found:
        return False
    listing = found[0]
    basket = _basket(listing, payment["buyer_id"])
    basket.lines[0].fee, basket.lines[0].tax = listing["fee"], listing["tax"]
    db.update("tickets", listing["ticket_id"], status="resold")
    order_id = store.create(basket)
    db.update("payments", payment["id"], order_id=order_id)
    db.update("listings", listing["id"], status="sold", new_order_id=order_id)
    lifecycle.mark_paid(order_id)
    _pay_seller(listing)
    log.info("listing %s sold as order %s", listing["id"], order_id)
    return True


def failed(payment: Row) -> None:
    db.run(
        "UPDATE listings SET payment_id = NULL, buyer_id = NULL WHERE payment_id = ?", payment["id"]
    )
