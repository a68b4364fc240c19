"""Gift cards: `unpaid`, then `active` or `failed`, and later `redeemed` or `void`."""

import logging

from boxoffice import clock, codes, db, fields, money, settings
from boxoffice.accounts import buyers, cards
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.fields import Body
from boxoffice.gifts import credit
from boxoffice.mail import outbox
from boxoffice.payments import charging, records
from boxoffice.settings import business

log = logging.getLogger(__name__)


def _by_reference(buyer_id: int, reference: str) -> Row | None:
    return db.one(
        "SELECT * FROM gift_cards WHERE buyer_id = ? AND reference = ? AND status != 'failed'",
        buyer_id,
        reference,
    )


def _by_payment(payment_id: int) -> Row:
    card = db.one("SELECT * FROM gift_cards WHERE payment_id = ?", payment_id)
    if card is None:
        raise LookupError(f"Payment {payment_id} has no gift card.")
    return card


def _start(buyer_id: int, reference: str, data: Body) -> int:
    amount = fields.integer(data, "amount", business.gift_minimum, business.gift_maximum)
    recipient = fields.email(data, "recipient") if fields.given(data, "recipient") else None
    buyers.require_unblocked(buyer_id)
    card = cards.choose(buyer_id, fields.optional_text(data, "payment_method"))
    payment_id = records.start(buyer_id, "gift card", amount, card)
    db.insert(
        "gift_cards",
        code=codes.grouped(codes.readable(16)),
        amount=amount,
        status="unpaid",
        buyer_id=buyer_id,
        reference=reference,
        recipient=recipient,
        payment_id=payment_id,
        expires_at=credit.fresh_expiry(),
        created_at=clock.now(),
    )
    return payment_id


def buy(buyer_id: int, data: Body) -> Row:
    reference = fields.reference(data)
    with db.transaction():
        earlier = _by_reference(buyer_id, reference)
        payment_id = earlier["payment_id"] if earlier else _start(buyer_id, reference, data)
    charging.collect(payment_id)
    return _by_payment(payment_id)


def paid(payment: Row) -> bool:
    card = _by_payment(payment["id"])
    db.update("gift_cards", card["id"], status="active")
    giver = buyers.get(card["buyer_id"])
    to = {"email": card["recipient"], "name": "friend"} if card["recipient"] else giver
    outbox.send(
        to,
        "gift_card",
        f"A gift card of {money.spoken(card['amount'])}",
        f"Here is a gift card from {giver['name']}. Its code is\n\n{card['code']}\n\n"
        f"Redeem it at {settings.app_url('/credit')}, and spend it before "
        f"{clock.spoken_date(card['expires_at'])}.",
        amount=card["amount"],
    )
    return True


def failed(payment: Row) -> None:
    db.update("gift_cards", _by_payment(payment["id"])["id"], status="failed")


def redeem(buyer_id: int, code: str) -> None:
    with db.transaction():
        card = db.one(
            """
            SELECT * FROM gift_cards
            WHERE replace(code, '-', '') = ? AND status IN ('active', 'redeemed')
            """,
            codes.normalised(code),
        )
        if card is None:
            raise NotFound("gift card")
        if card["status"] == "redeemed":
            raise Refused("already_redeemed", "This gift card has been redeemed.")
        if card["expires_at"] is not None and card["expires_at"] <= clock.now():
            raise Refused("gift_card_expired", "This gift card has expired.")
        db.update("gift_cards", card["id"], status="redeemed")
        credit.add(
            buyer_id, card["amount"], "gift card", card["expires_at"], gift_card_id=card["id"]
        )


def charged_back(payment: Row) -> None:
    if payment["purpose"] != "gift card":
        return
    card = _by_payment(payment["id"])
    db.update("gift_cards", card["id"], status="void")
    db.run("UPDATE credit_lots SET revoked = 1 WHERE gift_card_id = ?", card["id"])
    log.warning("gift card %s is void", card["id"])


def outstanding() -> int:
    return db.number(
        """
        SELECT sum(amount) FROM gift_cards
        WHERE status = 'active' AND (expires_at IS NULL OR expires_at > ?)
        """,
        clock.now(),
    )


def bought_by(buyer_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT * FROM gift_cards WHERE buyer_id = ? AND status IN ('active', 'redeemed')
        ORDER BY id DESC
        """,
        buyer_id,
    )


def view(card: Row) -> Row:
    return {name: card[name] for name in ("id", "code", "amount", "expires_at")}
