"""The job that offers seats to those who wait."""

import logging

from boxoffice import clock, db, settings
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, limits, sales, seats
from boxoffice.db import Row
from boxoffice.holds import holding
from boxoffice.mail import outbox
from boxoffice.settings import business
from boxoffice.waitlist import entries

log = logging.getLogger(__name__)


def _may_buy(entry: Row, event: Row) -> bool:
    return not entry["blocked"] and entry["quantity"] <= limits.room(entry["buyer_id"], event)


def _offer(entry: Row, event: Row, tier: Row) -> None:
    hold_id = holding.keep(
        entry["buyer_id"],
        event["id"],
        [(tier, entry["quantity"])],
        business.offer_hours * clock.HOUR,
    )
    db.update("waitlist_entries", entry["id"], status="offered", hold_id=hold_id)
    outbox.send(
        buyers.get(entry["buyer_id"]),
        "waitlist_offer",
        f"Seats for you: {event['title']}",
        f"It is your turn. We are keeping {entry['quantity']} in {tier['name']} for you for "
        f"{business.offer_hours} hours:\n\n{settings.app_url(f'/checkout/{hold_id}')}",
    )
    log.info("waitlist entry %s offered hold %s", entry["id"], hold_id)


def _serve(tier_id: int) -> int:
    offered = 0
    with db.transaction():
        tier = events.tier(tier_id)
        event = events.get(tier["event_id"])
        if sales.has_closed(event):
            entries.close_for_event(event["id"])
            return 0
        spare = seats.free(tier) - tier["house_seats"]
        for entry in entries.queue(tier_id):
            if not _may_buy(entry, event):
                db.update("waitlist_entries", entry["id"], status="closed")
            elif entry["quantity"] <= spare:
                _offer(entry, event, tier)
                spare -= entry["quantity"]
                offered += 1
            else:
                spare = 0
    return offered


def offer_seats() -> int:
    waited_for = db.column(
        "SELECT DISTINCT tier_id FROM waitlist_entries WHERE status = 'waiting' ORDER BY tier_id"
    )
    return sum(_serve(tier_id) for tier_id in waited_for)
