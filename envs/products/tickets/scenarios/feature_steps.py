"""Steps that the scenarios of several features share."""

from typing import Any

from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Sale, Tier, same
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import share

RESALE_PRICE = 2400


def card_sale(g: TicketGrader, **event: Any) -> tuple[Tier, Tier, Sale]:
    """A tier, one that costs 2,000 more, and a ticket of the first, paid by card at the counter."""
    low, high = g.tiers(price := g.price(), price + 2000, **event)
    return low, high, g.sell(g.buyer(), low, tender="card")


def proceeds(g: TicketGrader, price: int = RESALE_PRICE) -> int:
    return price - share(price, g.settings["resale_bps"])


def resale_total(g: TicketGrader) -> int:
    return g.tariff.bill([RESALE_PRICE], "resale").total


def resell(
    g: TicketGrader,
    listing: str,
    buyer: Caller,
    *refunds: tuple[str, int],
    price: int = RESALE_PRICE,
    tax_bps: int = 0,
) -> Sale:
    """`refunds` are the seller's."""
    bill = g.tariff.bill([price], "resale", tax_bps)
    with g.refunding(*refunds), g.charging(buyer, bill.total):
        order = buyer.do(f"{listing}/purchase", payment_method=g.make_card())
    return Sale(buyer, order, bill, g.last_charge(buyer))


def expect_held(buyer: Caller, *tiers: Tier) -> None:
    """The buyer holds a valid ticket of each, and no other."""
    found = [(each["tier"], each["status"]) for each in buyer.rows("/api/tickets")]
    same(
        "the tiers and statuses of the tickets held", found, [(each.id, "valid") for each in tiers]
    )
