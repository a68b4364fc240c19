"""Turns a promoter's list into orders."""

from boxoffice import audit, clock, db
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import Invalid
from boxoffice.imports import parsing
from boxoffice.imports.parsing import Sale
from boxoffice.orders import tickets
from boxoffice.pricing.basket import Line


def _was_imported(event_id: int, ref: str) -> bool:
    return db.exists(
        "SELECT 1 FROM orders WHERE channel = 'import' AND event_id = ? AND reference = ?",
        event_id,
        ref,
    )


def _tier_named(tiers: list[Row], sale: Sale) -> Row:
    for tier in tiers:
        if tier["name"].casefold() == sale.tier.casefold():
            return tier
    raise Invalid(f"Row {sale.row}: this event has no tier {sale.tier}.")


def _load(event: Row, tier: Row, sale: Sale) -> None:
    seats.require_free(tier, sale.quantity)
    buyer = buyers.find_or_create(sale.email, sale.name)
    order_id = db.insert(
        "orders",
        buyer_id=buyer["id"],
        event_id=event["id"],
        channel="import",
        status="paid",
        total=sale.price * sale.quantity,
        event_revision=event["revision"],
        reference=sale.ref,
        created_at=clock.now(),
    )
    line = Line(tier["id"], sale.price, refundable=False)
    for _ in range(sale.quantity):
        tickets.issue(order_id, buyer["id"], line, "valid")


def load(actor: Row, event_id: int, text: str) -> Row:
    sales = parsing.parse(text)
    imported = 0
    with db.transaction():
        event = events.get(event_id)
        events.require_not_cancelled(event)
        tiers = events.tiers_of(event_id)
        for sale in sales:
            tier = _tier_named(tiers, sale)
            if not _was_imported(event_id, sale.ref):
                _load(event, tier, sale)
                imported += 1
        audit.record(actor, "imported", f"event {event_id}", rows=imported)
    return {"imported": imported, "skipped": len(sales) - imported}
