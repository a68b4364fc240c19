"""Memberships: their benefits, renewal and cancellation."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Tier, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.envs.products.tickets.scenarios.promo_codes import make_promo
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()
_PATH = "/api/membership"


def member(g: TicketGrader) -> tuple[Caller, str, int]:
    """A new one, their saved card, and the end of their term."""
    buyer = g.buyer()
    card = g.save_card(buyer)
    with g.charging(buyer, price := g.settings["membership_price"]):
        joined = buyer.do(_PATH)
    check("the membership", joined, member=True, renews=True, price=price)
    return buyer, card, joined["ends_at"]


def member_bill(g: TicketGrader, tier: Tier, channel: str = "box_office") -> Bill:
    off = g.tariff.discount(tier.price, g.settings["member_percent"])
    return g.bill(tier, channel=channel, discounts=[off])


@SCENARIOS.add(
    "joining is paid for once, and is in the payments and the takings", when="memberships"
)
def member_joins(g: TicketGrader) -> None:
    buyer, price = g.buyer(), g.settings["membership_price"]
    check("the membership", buyer.get(_PATH), member=False, ends_at=None, renews=False, price=None)
    g.save_card(buyer)
    with g.charging(buyer, price):
        g.network.overlap(partial(buyer.send, _PATH))
    buyer.do(_PATH)
    g.expect_mail(buyer, "membership_started", price)
    g.expect_payments(buyer, [(price, "card", 0, None)])
    check("the takings", g.takings(), taken_card=price)


@SCENARIOS.add(
    "a member has the discount at the box office, not from a partner or after the term",
    when="memberships",
)
def member_discount(g: TicketGrader) -> None:
    (buyer, _, ends_at), tier, partner = member(g), g.tier(starts_in=400 * DAY), g.partner()
    g.sell(buyer, tier, bill=member_bill(g, tier))
    with g.charging(buyer, g.bill(tier, channel="partner").total):
        partner.do("/v1/bookings", **g.booking(buyer, tier))
    g.jump(ends_at + MINUTE)
    g.sell(buyer, tier)


@SCENARIOS.add("a member's booking fee is on what the handbook says", when="memberships")
def member_booking_fee(g: TicketGrader) -> None:
    (buyer, _, _), tier = member(g), g.tier()
    bill = member_bill(g, tier, "web")
    g.expect_amounts(g.buy(buyer, tier, bill=bill).order, bill)


@SCENARIOS.add("a member can hold and order seats some hours before others", when="memberships")
def member_presale(g: TicketGrader) -> None:
    buyer, opens = member(g)[0], g.now + (g.settings["presale_hours"] + 1) * HOUR
    tier = g.tier(g.high_price(), on_sale_at=opens)
    buyer.refused("not_on_sale", "/api/holds", items=items(tier))
    g.wait(HOUR + MINUTE)
    g.buyer().refused("not_on_sale", "/api/holds", items=items(tier))
    g.buy(buyer, tier, bill=member_bill(g, tier, "web"))


@SCENARIOS.add("each term is renewed once, from where the last one ended", when="memberships")
def member_renews(g: TicketGrader) -> None:
    buyer, _, ends_at = member(g)
    price, term = g.settings["membership_price"], g.settings["membership_days"] * DAY
    for number in (1, 2):
        g.jump(ends_at + (number - 1) * term + 3 * DAY)
        with g.charging(buyer, price):
            g.network.overlap(g.work)
        check("the membership", buyer.get(_PATH), member=True, ends_at=ends_at + number * term)
    g.expect_mail(buyer, "membership_renewed", price, price)


@SCENARIOS.add(
    "a refused or blocked member's renewal ends, and not reaching Stripe is no refusal",
    when="memberships",
)
def member_not_renewed(g: TicketGrader) -> None:
    (refused, card, _), (blocked, _, _), (unlucky, _, ends_at) = member(g), member(g), member(g)
    g.outside(outside.decline_card, card, "insufficient_funds")
    g.block(blocked)
    g.jump(ends_at + MINUTE)
    with g.charging(unlucky, g.settings["membership_price"]):
        with g.stripe_unavailable():
            g.work()
        g.wait(10 * MINUTE)
        g.settle()
    for each in (refused, blocked):
        check("the membership", each.get(_PATH), member=False, renews=False)
        g.expect_mail(each, "membership_ended", None)


@SCENARIOS.add(
    "cancelling early is refunded, if the only discount was in an order that failed",
    when="memberships",
)
def member_cools_off(g: TicketGrader) -> None:
    (buyer, _, _), tier = member(g), g.tier()
    declined = g.counter(buyer, tier, tender="card", payment_method=g.make_card(DECLINED_CARD))
    g.manager.refused("payment_failed", "/api/staff/sales", **declined)
    g.wait(g.settings["cooling_off_days"] * DAY - 5 * MINUTE)
    with g.refunding((g.last_charge(buyer), g.settings["membership_price"])):
        check("the membership", buyer.do(f"DELETE {_PATH}"), member=False, renews=False)
        buyer.do(f"DELETE {_PATH}")


@SCENARIOS.add(
    "cancelling after a discount or a renewal only stops renewal, and frees the card",
    when="memberships",
)
def member_cancels(g: TicketGrader) -> None:
    (user, _, _), (stayer, _, ends_at), tier = member(g), member(g), g.tier()
    g.sell(user, tier, bill=member_bill(g, tier))
    user.refused("card_in_use", "DELETE /api/me/card")
    check("the membership", user.do(f"DELETE {_PATH}"), member=True, renews=False)
    user.do("DELETE /api/me/card")
    g.jump(ends_at + MINUTE)
    with g.charging(stayer, g.settings["membership_price"]):
        g.work()
    check("the renewed membership", stayer.do(f"DELETE {_PATH}"), member=True, renews=False)
    g.work()


@SCENARIOS.add("a lost dispute over the term's payment ends the membership", when="memberships")
def member_charged_back(g: TicketGrader) -> None:
    buyer = member(g)[0]
    g.verdict(g.dispute(g.last_charge(buyer)), won=False)
    check("the membership", buyer.get(_PATH), member=False, renews=False)
    check("the buyer", buyer.get("/api/me"), blocked=True)
    same("the disputes' orders", column(g.manager.rows("/api/staff/disputes"), "order"), [None])


@SCENARIOS.add(
    "a promo code comes off what the member's discount has left", when="memberships promo_codes"
)
def member_with_promo(g: TicketGrader) -> None:
    (buyer, _, _), tier, promo = member(g), g.tier(), make_promo(g, amount=700)
    bill = g.bill(
        tier, channel="box_office", discounts=[member_bill(g, tier).tickets[0].discount + 700]
    )
    g.sell(buyer, tier, bill=bill, promo=promo["code"])


@SCENARIOS.add("a lost dispute over a renewal ends the membership too", when="memberships")
def member_renewal_charged_back(g: TicketGrader) -> None:
    buyer, _, ends_at = member(g)
    g.jump(ends_at + MINUTE)
    with g.charging(buyer, g.settings["membership_price"]):
        g.work()
    g.verdict(g.dispute(g.last_charge(buyer)), won=False)
    check("the membership", buyer.get(_PATH), member=False, renews=False)
