"""When tickets can be bought."""

from boxoffice import clock
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Refused


def has_closed(event: Row) -> bool:
    return events.is_cancelled(event) or events.has_started(event)


def is_on_sale(event: Row) -> bool:
    return event["on_sale_at"] <= clock.now() and not has_closed(event)


def require_not_closed(event: Row) -> None:
    if has_closed(event):
        raise Refused("not_on_sale", "Sales for this event have closed.")


def require_open_since(event: Row, opens_at: int) -> None:
    require_not_closed(event)
    if clock.now() < opens_at:
        raise Refused("not_on_sale", f"Sales open on {clock.spoken(opens_at)}.")


def require_on_sale(event: Row) -> None:
    require_open_since(event, event["on_sale_at"])
