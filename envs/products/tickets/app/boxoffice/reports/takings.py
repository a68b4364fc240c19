"""Money in and out over a range of dates."""

from datetime import date, timedelta

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.errors import Invalid

METHODS = (
    "card",
    "bank",  # <feature bank_debits/>
    "cash",
)


def _by_method(sql: str, start: int, end: int) -> dict[str, int]:
    found = {row["method"]: row["amount"] for row in db.rows(sql, start, end)}
    return {method: found.get(method, 0) for method in METHODS}


def _taken(start: int, end: int) -> dict[str, int]:
    sql = """
        SELECT method, sum(amount) AS amount FROM payments
        WHERE status = 'succeeded' AND paid_at >= ? AND paid_at < ?
        GROUP BY method
    """
    return _by_method(sql, start, end)


def _refunded(start: int, end: int) -> dict[str, int]:
    sql = """
        SELECT p.method, sum(r.amount) AS amount
        FROM refunds r JOIN payments p ON p.id = r.payment_id
        WHERE r.status = 'sent' AND r.sent_at >= ? AND r.sent_at < ?
        GROUP BY p.method
    """
    return _by_method(sql, start, end)


def _charged_back(start: int, end: int) -> int:
    return db.number(
        """
        SELECT sum(amount) FROM disputes
        WHERE status = 'lost' AND opened_at >= ? AND opened_at < ?
        """,
        start,
        end,
    )


def between(first: date, last: date) -> Row:
    if first > last:
        raise Invalid("from must not be after to.")
    start, end = clock.midnight(first), clock.midnight(last) + clock.DAY
    taken, refunded = _taken(start, end), _refunded(start, end)
    charged_back = _charged_back(start, end)
    return {
        "from": first.isoformat(),
        "to": last.isoformat(),
        "taken": taken,
        "refunded": refunded,
        "charged_back": charged_back,
        "net": sum(taken.values()) - sum(refunded.values()) - charged_back,
    }


def daily(last: date, days: int) -> list[Row]:
    """Newest first."""
    dates = (last - timedelta(days=back) for back in range(days))
    return [between(day, day) for day in dates]
