"""Joining, renewing and cancelling."""

import logging

from boxoffice import clock, db, money
from boxoffice.accounts import buyers, cards
from boxoffice.db import Row
from boxoffice.mail import outbox
from boxoffice.members import benefits, memberships
from boxoffice.payments import charging, outcomes, records
from boxoffice.refunds import grants, sending
from boxoffice.settings import business

log = logging.getLogger(__name__)


def _term() -> int:
    return business.membership_days * clock.DAY


def _payment_under_way(buyer_id: int) -> int | None:
    return db.value(
        """
        SELECT id FROM payments
        WHERE buyer_id = ? AND purpose = 'membership' AND status = 'pending'
        """,
        buyer_id,
    )


def _start_renewal(membership: Row, card: str, presence: str) -> int:
    payment_id = records.start(
        membership["buyer_id"], "membership", membership["price"], card, presence=presence
    )
    db.insert(
        "membership_renewals",
        payment_id=payment_id,
        membership_id=membership["id"],
        term_starts_at=membership["ends_at"],
    )
    return payment_id


def _start_joining(buyer_id: int) -> int:
    card = cards.choose(buyer_id, None)
    last = memberships.latest(buyer_id)
    if last is not None and last["renews"]:
        return _start_renewal(last, card, "present")
    return records.start(buyer_id, "membership", business.membership_price, card)


def join(buyer_id: int) -> None:
    with db.transaction():
        buyers.require_unblocked(buyer_id)
        membership = memberships.current(buyer_id)
        if membership is not None:
            if membership["ends_at"] is not None:
                db.update("memberships", membership["id"], renews=1)
            return
        payment_id = _payment_under_way(buyer_id) or _start_joining(buyer_id)
    charging.collect(payment_id)


def _renewal_of(payment: Row) -> Row | None:
    return db.one(
        """
        SELECT m.*, r.term_starts_at
        FROM membership_renewals r JOIN memberships m ON m.id = r.membership_id
        WHERE r.payment_id = ?
        """,
        payment["id"],
    )


def is_wanted(payment: Row) -> bool:
    buyer = buyers.get(payment["buyer_id"])
    is_stale = buyer["blocked"] or buyer["card_id"] != payment["payment_method"]
    if payment["presence"] == "absent" and is_stale:
        return False
    renewal = _renewal_of(payment)
    return renewal is None or bool(renewal["renews"])


def _tell(payment: Row, kind: str, subject: str, ends_at: int) -> None:
    outbox.send(
        buyers.get(payment["buyer_id"]),
        kind,
        subject,
        f"We have charged {money.spoken(payment['amount'])} to your card. You are a member until "
        f"{clock.spoken_date(ends_at)}, with {business.member_percent}% off your tickets.",
        amount=payment["amount"],
    )


def paid(payment: Row) -> bool:
    renewal = _renewal_of(payment)
    if renewal is not None:
        ends_at = renewal["term_starts_at"] + _term()
        db.update("memberships", renewal["id"], ends_at=ends_at, term_payment_id=payment["id"])
        _tell(payment, "membership_renewed", "Your membership is renewed", ends_at)
        return True
    ends_at = payment["created_at"] + _term()
    db.insert(
        "memberships",
        buyer_id=payment["buyer_id"],
        price=payment["amount"],
        joined_at=payment["created_at"],
        ends_at=ends_at,
        renews=1,
        first_payment_id=payment["id"],
        term_payment_id=payment["id"],
    )
    _tell(payment, "membership_started", "Welcome", ends_at)
    return True


def _stop_renewing(membership: Row) -> None:
    db.update("memberships", membership["id"], renews=0)
    outbox.send(
        buyers.get(membership["buyer_id"]),
        "membership_ended",
        "Your membership has ended",
        "We could not renew your membership. You are welcome to join again.",
    )
    log.info("membership %s was not renewed", membership["id"])


def failed(payment: Row) -> None:
    renewal = _renewal_of(payment)
    if renewal is not None and renewal["renews"] and payment["failure"] != outcomes.ABANDONED:
        _stop_renewing(renewal)


def _claim_renewal(membership_id: int) -> int | None:
    with db.transaction():
        membership = db.one(
            "SELECT * FROM memberships WHERE id = ? AND renews AND ends_at <= ?",
            membership_id,
            clock.now(),
        )
        if membership is None:
            return None
        buyer = buyers.get(membership["buyer_id"])
        under_way = _payment_under_way(buyer["id"])
        if under_way is not None:
            return under_way
        if buyer["blocked"] or not buyer["card_id"]:
            _stop_renewing(membership)
            return None
        return _start_renewal(membership, buyer["card_id"], "absent")


def renew_due() -> int:
    renewed = 0
    due = db.column("SELECT id FROM memberships WHERE renews AND ends_at <= ?", clock.now())
    for membership_id in due:
        while (payment_id := _claim_renewal(membership_id)) is not None:
            if charging.attempt(payment_id)["status"] != "succeeded":
                break
            renewed += 1
    return renewed


def _is_cooling_off(membership: Row) -> bool:
    if clock.now() > membership["joined_at"] + business.cooling_off_days * clock.DAY:
        return False
    return memberships.is_running(membership) and not benefits.saved_with(membership["id"])


def cancel(buyer_id: int) -> None:
    with db.transaction():
        membership = memberships.latest(buyer_id)
        if membership is None or membership["ends_at"] is None:
            return
        if not _is_cooling_off(membership):
            db.update("memberships", membership["id"], renews=0)
            return
        memberships.end_now(membership)
        payment = records.get(membership["first_payment_id"])
        grants.on_payment(payment, payment["amount"], "cooling off")
    sending.send_for_payment(payment["id"])
