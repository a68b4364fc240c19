"""Time, as Unix seconds in UTC."""

import time
from datetime import UTC, date, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def now() -> int:
    return int(time.time())


def moment(timestamp: int) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def date_of(timestamp: int) -> date:
    return moment(timestamp).date()


def midnight(day: date) -> int:
    return int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())


def spoken(timestamp: int) -> str:
    """Such as `Sat 1 Mar 2031, 19:30 UTC`."""
    at = moment(timestamp)
    return f"{at:%a} {at.day} {at:%b %Y, %H:%M} UTC"


def spoken_date(timestamp: int) -> str:
    at = moment(timestamp)
    return f"{at.day} {at:%b %Y}"
