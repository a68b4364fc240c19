"""The tickets that a buyer holds."""

from flask import Blueprint

from boxoffice import (
    auth,
    clock,  # <feature calendar_file/>
)
from boxoffice.catalogue import events  # <feature calendar_file/>
from boxoffice.db import Row
from boxoffice.orders import tickets

routes = Blueprint("wallet", __name__, url_prefix="/api")


@routes.get("/tickets")
def list_tickets() -> Row:
    buyer = auth.buyer()
    return {"data": [tickets.view(ticket, buyer["id"]) for ticket in tickets.held_by(buyer["id"])]}


# <feature calendar_file>
def _calendar_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace(",", "\\,").replace(";", "\\;")


@routes.get("/calendar.ics")
def calendar() -> tuple[str, dict[str, str]]:
    attending = {ticket["event_id"] for ticket in tickets.held_by(auth.buyer()["id"])}
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Box office//Tickets//EN"]
    for event in events.upcoming():
        if event["id"] in attending:
            lines += [
                "BEGIN:VEVENT",
                f"UID:event-{event['id']}",
                f"DTSTART:{clock.moment(event['starts_at']):%Y%m%dT%H%M%SZ}",
                f"SUMMARY:{_calendar_text(event['title'])}",
                f"LOCATION:{_calendar_text(event['venue'])}",
                "END:VEVENT",
            ]
    lines.append("END:VCALENDAR")
    return "\r\n".join(lines) + "\r\n", {"Content-Type": "text/calendar; charset=utf-8"}


# </feature>
