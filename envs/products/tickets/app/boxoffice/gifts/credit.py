"""A buyer's credit is made of lots, each with its own expiry."""

import logging

from boxoffice import audit, clock, db
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.settings import business

log = logging.getLogger(__name__)

_SPENDABLE = "remaining > 0 AND NOT revoked AND (expires_at IS NULL OR expires_at > ?)"


def fresh_expiry() -> int:
    return clock.now() + business.credit_days * clock.DAY


def lots(buyer_id: int) -> list[Row]:
    return db.rows(
        f"""
        SELECT * FROM credit_lots WHERE buyer_id = ? AND {_SPENDABLE}
        ORDER BY expires_at IS NULL, expires_at, id
        """,
        buyer_id,
        clock.now(),
    )


def balance(buyer_id: int) -> int:
    return sum(lot["remaining"] for lot in lots(buyer_id))


def all_balances() -> int:
    return db.number(f"SELECT sum(remaining) FROM credit_lots WHERE {_SPENDABLE}", clock.now())


def add(buyer_id: int, amount: int, source: str, expires_at: int | None, **origin: object) -> None:
    lot_id = db.insert(
        "credit_lots",
        buyer_id=buyer_id,
        amount=amount,
        remaining=amount,
        source=source,
        expires_at=expires_at,
        created_at=clock.now(),
        **origin,
    )
    log.info("credit lot %s for buyer %s: %s from %s", lot_id, buyer_id, amount, source)


def give_back(buyer_id: int, amount: int) -> None:
    add(buyer_id, amount, "refund", fresh_expiry())


def grant(actor: Row, buyer_id: int, amount: int, reference: str) -> None:
    with db.transaction():
        buyers.get(buyer_id)
        if db.exists(
            "SELECT 1 FROM credit_lots WHERE buyer_id = ? AND reference = ?", buyer_id, reference
        ):
            return
        add(buyer_id, amount, "staff", fresh_expiry(), reference=reference)
        audit.record(actor, "granted credit", f"buyer {buyer_id}", amount=amount)


def view(buyer_id: int) -> Row:
    spendable = lots(buyer_id)
    return {
        "balance": sum(lot["remaining"] for lot in spendable),
        "lots": [
            {"amount": lot["remaining"], "source": lot["source"], "expires_at": lot["expires_at"]}
            for lot in spendable
        ],
    }
