"""What an event has sold, and what its promoter gets."""

from boxoffice import db, money
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.extras import stock  # <feature extras/>
from boxoffice.orders import tickets

_SOLD = (
    "valid",
    "issued",
    "used",
    "suspended",
    "offered",  # <feature transfers/>
    "listed",  # <feature resale/>
)
_MONEY = (
    "card",
    "cash",
    "bank",  # <feature bank_debits/>
)


def _sold(event_id: int) -> list[Row]:
    return db.rows(
        f"""
        SELECT t.*, o.channel FROM tickets t JOIN orders o ON o.id = t.order_id
        WHERE o.event_id = ? AND o.status = 'paid' AND t.status IN {db.among(_SOLD)}
        """,
        event_id,
    )


def _taken(event_id: int) -> int:
    return db.number(
        f"""
        SELECT sum(p.amount) FROM payments p LEFT JOIN orders o ON o.id = p.order_id
        WHERE coalesce(p.event_id, o.event_id) = ?
          AND p.status = 'succeeded' AND p.method IN {db.among(_MONEY)}
        """,
        event_id,
    )


def _refunded(event_id: int) -> int:
    return db.number(
        f"""
        SELECT sum(r.amount) FROM refunds r
        JOIN payments p ON p.id = r.payment_id
        LEFT JOIN orders o ON o.id = p.order_id
        WHERE coalesce(p.event_id, o.event_id) = ?
          AND r.status = 'sent' AND p.method IN {db.among(_MONEY)}
        """,
        event_id,
    )


def for_event(event: Row) -> Row:
    sold = _sold(event["id"])
    ours = [ticket for ticket in sold if ticket["channel"] != "import"]
    prices = [tickets.net_price(ticket) for ticket in ours]
    face = sum(prices)
    commission = money.bps_of(face, events.commission_bps(event))
    return {
        "event": event["id"],
        "sold": len(sold),
        "admitted": sum(ticket["status"] == "used" for ticket in sold),
        "face": face,
        "fees": sum(ticket["fee"] for ticket in ours),
        "tax": sum(ticket["tax"] for ticket in ours),
        "extras": stock.sales_of(event["id"]),  # <feature extras/>
        "commission": commission,
        "payable": face - commission,
        "taken": _taken(event["id"]),
        "refunded": _refunded(event["id"]),
    }


def by_tier(event_id: int) -> list[Row]:
    sold = _sold(event_id)
    return [
        tier
        | {
            "sold": sum(ticket["tier_id"] == tier["id"] for ticket in sold),
            "held": seats.held(tier["id"]),
            "free": seats.free(tier),
            "available": seats.available(tier),
        }
        for tier in events.tiers_of(event_id)
    ]


def by_channel(event_id: int) -> list[Row]:
    channels: dict[str, Row] = {}
    for ticket in _sold(event_id):
        line = channels.setdefault(
            ticket["channel"], {"channel": ticket["channel"], "sold": 0, "face": 0, "discount": 0}
        )
        line["sold"] += 1
        line["face"] += tickets.net_price(ticket)
        line["discount"] += ticket["discount"]
    return sorted(channels.values(), key=lambda line: -line["sold"])
