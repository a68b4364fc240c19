"""Keeps our refunds in step with Stripe's."""

import logging

from boxoffice import db
from boxoffice.db import Row
from boxoffice.mail import letters
from boxoffice.payments import gateway, notices

log = logging.getLogger(__name__)


def _ours(payment: Row, theirs: Row) -> Row | None:
    return db.one(
        "SELECT * FROM refunds WHERE payment_id = ? AND (stripe_id = ? OR token = ?)",
        payment["id"],
        theirs["id"],
        (theirs.get("metadata") or {}).get("refund"),
    )


def _adopt(payment: Row, theirs: Row) -> Row:
    refund_id = db.insert(
        "refunds",
        payment_id=payment["id"],
        amount=theirs["amount"],
        reason="dashboard",
        status="sent",
        stripe_id=theirs["id"],
        created_at=theirs["created"],
        sent_at=theirs["created"],
    )
    log.info("refund %s was made in the Dashboard: %s", refund_id, theirs["amount"])
    return {"id": refund_id, "amount": theirs["amount"], "status": "sent"}


def mark_failed(refund: Row, payment: Row) -> None:
    changed = db.run(
        "UPDATE refunds SET status = 'failed' WHERE id = ? AND status IN ('due', 'sent')",
        refund["id"],
    )
    if changed:
        letters.refund_failed(payment, refund["amount"])
        log.warning("refund %s failed", refund["id"])


def record(payment: Row, theirs: Row) -> None:
    with db.transaction():
        refund = _ours(payment, theirs) or _adopt(payment, theirs)
        if refund["status"] in ("due", "lapsed"):
            db.update(
                "refunds",
                refund["id"],
                status="sent",
                stripe_id=theirs["id"],
                sent_at=theirs["created"],
            )
            log.info("refund %s sent", refund["id"])
        if theirs["status"] in ("failed", "canceled"):
            mark_failed(refund, payment)


def _all_at_stripe(payment: Row) -> list[Row]:
    listing = gateway.api().refunds.list({**gateway.payment_filter(payment), "limit": 100})
    return gateway.every(listing)[::-1]


def at_stripe(payment: Row, refund: Row) -> Row | None:
    for theirs in _all_at_stripe(payment):
        if (theirs.get("metadata") or {}).get("refund") == refund["token"]:
            return theirs
    return None


def refresh(payment: Row) -> None:
    for theirs in _all_at_stripe(payment):
        record(payment, theirs)


def refund_changed(event: Row) -> None:
    theirs = event["data"]["object"]
    payment = notices.payment_behind(theirs)
    if payment is not None:
        record(payment, theirs)
