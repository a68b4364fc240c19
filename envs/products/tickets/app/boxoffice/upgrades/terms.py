"""Whether a ticket can be upgraded, and for how much."""

from dataclasses import dataclass

from boxoffice import clock
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import ApiError, Refused
from boxoffice.orders import tickets
from boxoffice.pricing import fees
from boxoffice.pricing.basket import Line
from boxoffice.settings import business


@dataclass(frozen=True)
class Terms:
    line: Line
    charged: int


def _require_upgradable(ticket: Row, event: Row) -> None:
    buyers.require_unblocked(ticket["holder"])
    tickets.require_valid(ticket)
    if ticket["holder"] != ticket["buyer_id"]:
        raise Refused("not_buyer", "Only the buyer of a ticket can upgrade it.")
    if ticket["channel"] == "import":
        raise Refused("not_upgradable", "This ticket was sold by the promoter.")
    if clock.now() > event["starts_at"] - business.upgrade_close_hours * clock.HOUR:
        raise Refused("too_late", "It is too close to the event to upgrade.")


def work_out(ticket: Row, tier: Row) -> Terms:
    event = events.get(ticket["event_id"])
    _require_upgradable(ticket, event)
    is_other_tier = tier["event_id"] == event["id"] and tier["id"] != ticket["tier_id"]
    if not is_other_tier or tier["price"] <= ticket["price"]:
        raise Refused("not_an_upgrade", f"{tier['name']} is no upgrade for this ticket.")
    seats.require_available(tier, 1)
    line = Line(
        tier["id"],
        tier["price"],
        bool(ticket["refundable"] and tier["refundable"]),
        discount=ticket["discount"],
        fee=ticket["fee"],
    )
    line.tax = fees.tax(event, line)
    return Terms(line, line.total - tickets.total(ticket) + business.upgrade_fee)


def choices(ticket: Row) -> list[Row]:
    found = []
    for tier in events.tiers_of(ticket["event_id"]):
        try:
            charged = work_out(ticket, tier).charged
        except ApiError:
            continue
        found.append({"id": tier["id"], "name": tier["name"], "charged": charged})
    return found
