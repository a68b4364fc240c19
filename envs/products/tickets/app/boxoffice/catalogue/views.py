"""Events as the API and the pages show them."""

from boxoffice.catalogue import events, seats
from boxoffice.db import Row


def tier_view(tier: Row) -> Row:
    return {
        "id": tier["id"],
        "name": tier["name"],
        "price": tier["price"],
        "capacity": tier["capacity"],
        "house_seats": tier["house_seats"],
        "refundable": bool(tier["refundable"]),
        "available": seats.available(tier),
    }


def event_view(event: Row) -> Row:
    return {
        "id": event["id"],
        "title": event["title"],
        "venue": event["venue"],
        "starts_at": event["starts_at"],
        "on_sale_at": event["on_sale_at"],
        "status": event["status"],
        "tax_bps": events.tax_bps(event),
        "ticket_limit": events.ticket_limit(event),
        "tiers": [tier_view(tier) for tier in events.tiers_of(event["id"])],
    }
