"""Refunds that did not reach their payer."""

from boxoffice import audit, clock, codes, db
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import NotFound, Refused
from boxoffice.refunds import sending


def listed() -> list[Row]:
    return db.rows(
        """
        SELECT r.id, lower(b.email) AS email, p.order_id AS "order", r.amount, r.created_at
        FROM refunds r
        JOIN payments p ON p.id = r.payment_id
        JOIN buyers b ON b.id = p.buyer_id
        WHERE r.status = 'failed' ORDER BY r.id
        """
    )


def retry(actor: Row, refund_id: int) -> None:
    with db.transaction():
        refund = db.one("SELECT * FROM refunds WHERE id = ?", refund_id)
        if refund is None:
            raise NotFound("refund")
        if refund["status"] != "failed":
            raise Refused("not_failed", "This refund is not waiting to be sent again.")
        db.update("refunds", refund_id, status="retried")
        db.insert(
            "refunds",
            token=codes.token("ref"),
            payment_id=refund["payment_id"],
            amount=refund["amount"],
            reason=refund["reason"],
            status="lapsed" if standing.was_lost(refund["payment_id"]) else "due",
            created_at=clock.now(),
        )
        audit.record(actor, "retried", f"refund {refund_id}", amount=refund["amount"])
    sending.send_for_payment(refund["payment_id"])
