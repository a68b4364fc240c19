"""The recipient takes the ticket, and pays the fee."""

import logging

from boxoffice import clock, codes, db
from boxoffice.accounts import buyers, cards
from boxoffice.catalogue import events, limits
from boxoffice.db import Row
from boxoffice.mail import outbox
from boxoffice.payments import charging, records
from boxoffice.refunds import grants
from boxoffice.transfers import offers

log = logging.getLogger(__name__)


def _hand_over(transfer: Row) -> None:
    db.update(
        "tickets",
        transfer["ticket_id"],
        holder_id=transfer["recipient_id"],
        status="valid",
        code=codes.readable(),
    )
    db.update("transfers", transfer["id"], status="accepted", closed_at=clock.now())
    outbox.send(
        buyers.get(transfer["sender_id"]),
        "transfer_accepted",
        f"Ticket handed over: {transfer['title']}",
        f"{transfer['recipient_email']} has accepted your ticket. Your copy no longer works.",
    )
    log.info("transfer %s accepted", transfer["id"])


def _start(transfer: Row, payment_method: str | None) -> int | None:
    recipient_id = transfer["recipient_id"]
    buyers.require_unblocked(recipient_id)
    limits.require_room(recipient_id, events.get(transfer["event_id"]), 1)
    if not transfer["fee"]:
        _hand_over(transfer)
        return None
    payment_id = records.start(
        recipient_id,
        "transfer",
        transfer["fee"],
        cards.choose(recipient_id, payment_method),
        event_id=transfer["event_id"],
    )
    db.update("transfers", transfer["id"], payment_id=payment_id)
    return payment_id


def accept(buyer_id: int, transfer_id: int, payment_method: str | None) -> None:
    with db.transaction():
        transfer = offers.for_party(transfer_id, "recipient", buyer_id)
        if transfer["status"] == "accepted":
            return
        offers.require_open(transfer)
        payment_id = transfer["payment_id"] or _start(transfer, payment_method)
    if payment_id is not None:
        charging.collect(payment_id)


def paid(payment: Row) -> bool:
    waiting = offers.where("x.payment_id = ? AND x.status = 'offered'", payment["id"])
    if not waiting:
        return False
    _hand_over(waiting[0])
    return True


def failed(payment: Row) -> None:
    db.run("UPDATE transfers SET payment_id = NULL WHERE payment_id = ?", payment["id"])


def refund_fees(event_id: int) -> int:
    fees = db.rows("SELECT * FROM payments WHERE purpose = 'transfer' AND event_id = ?", event_id)
    return sum(grants.on_payment(fee, fee["amount"], "cancellation") for fee in fees)
