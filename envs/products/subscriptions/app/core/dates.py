import calendar
from datetime import UTC, date, datetime, timedelta


def today() -> date:
    return datetime.now(UTC).date()


def day_of(timestamp: int) -> date:
    return datetime.fromtimestamp(timestamp, UTC).date()


def add_days(day: date, days: int) -> date:
    return day + timedelta(days=days)


def days_between(start: date, end: date) -> int:
    return (end - start).days


def add_months(day: date, months: int, anchor: int | None = None) -> date:
    """Lands on day `anchor` of the month, or as near to it as the month allows."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, min(anchor or day.day, last))


def month_start(day: date) -> date:
    return day.replace(day=1)


def iso(day: date | None) -> str | None:
    return day.isoformat() if day else None


def spoken(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
