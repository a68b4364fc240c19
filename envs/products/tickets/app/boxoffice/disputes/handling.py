"""What we do when a bank opens or decides a dispute."""

import logging

from boxoffice import clock, db
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.gifts import giftcards  # <feature gift_credit/>
from boxoffice.mail import letters
from boxoffice.members import memberships  # <feature memberships/>
from boxoffice.orders import lifecycle, store
from boxoffice.payments import gateway, notices, records

log = logging.getLogger(__name__)

_STATUSES = {"needs_response": "open", "under_review": "open", "won": "won", "lost": "lost"}


def _open(payment: Row, theirs: Row) -> Row:
    dispute_id = db.insert(
        "disputes",
        stripe_id=theirs["id"],
        payment_id=payment["id"],
        amount=theirs["amount"],
        reason=theirs["reason"],
        status="open",
        opened_at=theirs["created"],
    )
    log.warning("dispute %s opened on payment %s", dispute_id, payment["id"])
    if payment["order_id"]:
        lifecycle.suspend(payment["order_id"])
        letters.dispute_opened(store.get(payment["order_id"]), theirs["amount"])
    return {"id": dispute_id, "status": "open"}


def _won(payment: Row) -> None:
    if payment["order_id"] and not standing.order_in_dispute(payment["order_id"]):
        lifecycle.reinstate(payment["order_id"])


def _lost(payment: Row) -> None:
    buyers.block(payment["buyer_id"], f"lost a dispute over payment {payment['id']}")
    db.run(
        "UPDATE refunds SET status = 'lapsed' WHERE payment_id = ? AND status = 'due'",
        payment["id"],
    )
    if payment["order_id"] and store.is_open(store.get(payment["order_id"])):
        lifecycle.end(payment["order_id"], "charged_back")
    memberships.charged_back(payment)  # <feature memberships/>
    giftcards.charged_back(payment)  # <feature gift_credit/>


def record(payment_id: int, theirs: Row) -> None:
    status = _STATUSES.get(theirs["status"])
    if status is None:
        return
    with db.transaction():
        payment = records.get(payment_id)
        known = db.one("SELECT * FROM disputes WHERE stripe_id = ?", theirs["id"])
        dispute = known or _open(payment, theirs)
        if dispute["status"] != "open" or status == "open":
            return
        db.update("disputes", dispute["id"], status=status, closed_at=clock.now())
        log.warning("dispute %s %s", dispute["id"], status)
        if status == "won":
            _won(payment)
        else:
            _lost(payment)


def refresh(payment: Row) -> None:
    listing = gateway.api().disputes.list({**gateway.payment_filter(payment), "limit": 100})
    for theirs in reversed(gateway.every(listing)):
        record(payment["id"], theirs)


def dispute_changed(event: Row) -> None:
    theirs = event["data"]["object"]
    payment = notices.payment_behind(theirs)
    if payment is not None:
        record(payment["id"], theirs)
