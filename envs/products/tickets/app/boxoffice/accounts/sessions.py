"""Buyers' tokens, and the emailed links that give them."""

from boxoffice import clock, codes, db, settings
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.errors import Unauthorized
from boxoffice.mail import outbox
from boxoffice.settings import business


def start(buyer_id: int) -> str:
    token = codes.token("buyer")
    db.insert("sessions", token_hash=codes.digest(token), buyer_id=buyer_id, created_at=clock.now())
    return token


def end(token: str) -> None:
    db.run("DELETE FROM sessions WHERE token_hash = ?", codes.digest(token))


def buyer_for(token: str) -> Row | None:
    return db.one(
        """
        SELECT b.* FROM sessions s JOIN buyers b ON b.id = s.buyer_id
        WHERE s.token_hash = ?
        """,
        codes.digest(token),
    )


def send_link(email: str) -> None:
    buyer = buyers.by_email(email)
    if buyer is None:
        return
    code = codes.readable(32)
    with db.transaction():
        db.insert(
            "sign_in_codes",
            code_hash=codes.digest(code),
            buyer_id=buyer["id"],
            expires_at=clock.now() + business.sign_in_minutes * clock.MINUTE,
        )
        outbox.send(
            buyer,
            "sign_in",
            f"Sign in to {business.name}",
            f"This link signs you in for the next {business.sign_in_minutes} minutes:\n\n"
            f"{settings.app_url('/sign-in/' + code)}\n\n"
            "If you did not ask for it, there is nothing that you need to do.",
        )


def redeem(code: str) -> tuple[Row, str]:
    """Returns the buyer and a new token."""
    digest = codes.digest(code)
    with db.transaction():
        found = db.one("SELECT * FROM sign_in_codes WHERE code_hash = ?", digest)
        if found is None or found["used_at"] is not None or found["expires_at"] <= clock.now():
            raise Unauthorized("This link has expired or has been used. Ask for a new one.")
        db.run("UPDATE sign_in_codes SET used_at = ? WHERE code_hash = ?", clock.now(), digest)
        return buyers.get(found["buyer_id"]), start(found["buyer_id"])
