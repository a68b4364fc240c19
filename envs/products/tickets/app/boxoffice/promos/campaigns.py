"""Staff's side of promo codes."""

import re

from boxoffice import audit, clock, db, fields
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Invalid, NotFound, Refused
from boxoffice.fields import Body

_CODE = re.compile(r"[A-Z0-9-]{3,32}")


def get(promo_id: int) -> Row:
    promo = db.one("SELECT * FROM promos WHERE id = ?", promo_id)
    if promo is None:
        raise NotFound("promo")
    return promo


def by_code(code: str) -> Row | None:
    return db.one("SELECT * FROM promos WHERE upper(code) = ?", code.strip().upper())


def uses(promo_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT u.*, o.buyer_id FROM promo_uses u JOIN orders o ON o.id = u.order_id
        WHERE u.promo_id = ? AND o.status != 'failed'
        """,
        promo_id,
    )


def _read_value(data: Body) -> Row:
    if fields.given(data, "percent") == fields.given(data, "amount"):
        raise Invalid("Give one of percent and amount.")
    if fields.given(data, "percent"):
        return {"kind": "percent", "value": fields.integer(data, "percent", 1, 100)}
    return {"kind": "amount", "value": fields.integer(data, "amount")}


def _read_scope(data: Body) -> Row:
    event_id = tier_id = None
    if fields.given(data, "event"):
        event_id = events.get(fields.identifier(data, "event"))["id"]
    if fields.given(data, "tier"):
        tier = events.tier(fields.identifier(data, "tier"))
        if event_id not in (None, tier["event_id"]):
            raise Invalid("tier must be of that event.")
        tier_id = tier["id"]
    return {"event_id": event_id, "tier_id": tier_id}


def create(actor: Row, data: Body) -> int:
    code = fields.text(data, "code", 32).upper()
    if not _CODE.fullmatch(code):
        raise Invalid("code must be 3 to 32 letters, digits or dashes.")
    terms = _read_value(data) | _read_scope(data)
    terms["min_tickets"] = fields.optional_integer(data, "min_tickets") or 1
    terms["max_uses"] = fields.optional_integer(data, "max_uses")
    if fields.given(data, "expires_at"):
        terms["expires_at"] = fields.timestamp(data, "expires_at")
    with db.transaction():
        if by_code(code):
            raise Refused("code_taken", f"{code} exists already.")
        promo_id = db.insert("promos", code=code, created_at=clock.now(), **terms)
        audit.record(actor, "created", f"promo {promo_id}", code=code)
    return promo_id


def disable(actor: Row, promo_id: int) -> None:
    with db.transaction():
        if get(promo_id)["active"]:
            db.update("promos", promo_id, active=0)
            audit.record(actor, "disabled", f"promo {promo_id}")


def view(promo: Row) -> Row:
    used = uses(promo["id"])
    return {
        "id": promo["id"],
        "code": promo["code"].upper(),
        "kind": promo["kind"],
        "value": promo["value"],
        "max_uses": promo["max_uses"],
        "expires_at": promo["expires_at"],
        "active": bool(promo["active"]),
        "uses": len(used),
        "given": sum(use["given"] for use in used),
    }


def listed() -> list[Row]:
    return [view(promo) for promo in db.rows("SELECT * FROM promos ORDER BY id DESC")]
