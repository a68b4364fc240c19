"""Buyers' accounts."""

import logging

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.errors import Forbidden, NotFound, Refused

log = logging.getLogger(__name__)


def get(buyer_id: int) -> Row:
    buyer = db.one("SELECT * FROM buyers WHERE id = ?", buyer_id)
    if buyer is None:
        raise NotFound("buyer")
    return buyer


def by_email(email: str) -> Row | None:
    return db.one("SELECT * FROM buyers WHERE lower(email) = ?", email.strip().lower())


def _create(email: str, name: str) -> Row:
    address = email.strip().lower()
    buyer_id = db.insert("buyers", email=address, name=name, created_at=clock.now())
    log.info("buyer %s created", buyer_id)
    return get(buyer_id)


def sign_up(email: str, name: str) -> Row:
    with db.transaction():
        if by_email(email):
            raise Refused("email_taken", "This address has an account. Sign in instead.")
        return _create(email, name)


def find_or_create(email: str, name: str | None = None) -> Row:
    with db.transaction():
        return by_email(email) or _create(email, name or email.partition("@")[0])


def search(words: str, most: int = 50) -> list[Row]:
    return db.rows(
        """
        SELECT * FROM buyers
        WHERE instr(lower(email), ?1) OR instr(lower(name), ?1)
        ORDER BY id DESC LIMIT ?2
        """,
        words.strip().lower(),
        most,
    )


def address(buyer: Row) -> str:
    return buyer["email"].lower()


def tags(buyer: Row) -> list[str]:
    return [tag.strip() for tag in buyer["tags"].split(",") if tag.strip()]


def require_unblocked(buyer_id: int) -> None:
    if get(buyer_id)["blocked"]:
        raise Forbidden("This account cannot make purchases. Please contact us.", "blocked")


def block(buyer_id: int, why: str) -> None:
    db.update("buyers", buyer_id, blocked=1)
    log.warning("buyer %s blocked: %s", buyer_id, why)


def unblock(buyer_id: int) -> None:
    db.update("buyers", buyer_id, blocked=0)
    log.info("buyer %s unblocked", buyer_id)


def view(buyer: Row) -> Row:
    card = None
    if buyer["card_id"]:
        card = {"brand": (buyer["card_brand"] or "").lower(), "last4": buyer["card_last4"]}
    return {
        "id": buyer["id"],
        "email": address(buyer),
        "name": buyer["name"],
        "blocked": bool(buyer["blocked"]),
        "card": card,
    }
