"""Returns of tickets, by buyers and by staff."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, check
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


def _return(g: TicketGrader, sale: Sale, position: int, amount: int) -> None:
    with g.refunding((sale.charge, amount * bool(sale.charge))):
        done = sale.buyer.do(f"{sale.path}/returns", tickets=[sale.tickets[position]])
    check("the return", done, refund=amount)


@SCENARIOS.add("a buyer's return gives back what the handbook says of the booking fee")
def return_amount(g: TicketGrader) -> None:
    tier = g.tier()
    sale = g.buy(g.buyer(), tier, tier)
    _return(g, sale, 0, amount := g.tariff.returned(sale.bill.tickets[0]))
    g.expect_order(sale, "paid", "returned valid", total=sale.total, refunded=amount)
    g.expect_mail(sale.buyer, "tickets_returned", amount)


@SCENARIOS.add(
    "each returned ticket pays the return fee, and gives back its tax and never less than 0"
)
def return_fee_each(g: TicketGrader) -> None:
    cheap, dear = g.tiers(100, g.price(), tax_bps=1000)
    sale = g.sell(g.buyer(), cheap, dear, dear, tender="card")
    with g.refunding((sale.charge, sum(map(g.tariff.returned, sale.bill.tickets)))):
        sale.buyer.do(f"{sale.path}/returns", tickets=sale.tickets)


@SCENARIOS.add(
    "a buyer can return a ticket until the cut-off, if it was refundable when it was sold"
)
def return_conditions(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.sell(buyer, tier, tier)
    g.change(tier, refundable=False)
    final = g.sell(buyer, tier)
    buyer.refused("not_refundable", f"{final.path}/returns", tickets=final.tickets)
    g.jump(tier.starts_at - g.settings["return_cutoff_hours"] * HOUR - MINUTE)
    _return(g, sale, 0, g.tariff.returned(sale.bill.tickets[0]))
    g.wait(2 * MINUTE)
    buyer.refused("too_late", f"{sale.path}/returns", tickets=sale.tickets[1:])


@SCENARIOS.add("two returns of the same amount are two refunds, and each has its mail")
def equal_returns(g: TicketGrader) -> None:
    tier = g.tier()
    sale = g.sell(g.buyer(), tier, tier, tier, tender="card")
    amount = g.tariff.returned(sale.bill.tickets[0])
    _return(g, sale, 0, amount)
    _return(g, sale, 1, amount)
    g.expect_mail(sale.buyer, "tickets_returned", amount, amount)


@SCENARIOS.add("a ticket is returned once, even on both servers at once, and not after it was used")
def returned_once(g: TicketGrader) -> None:
    tier = g.tier(starts_in=30 * MINUTE)
    sale = g.sell(g.buyer(), tier, tier, tier, tender="card")
    path = f"{sale.staff_path}/returns"
    g.scan(tier, sale.codes[2])
    g.manager.refused("ticket_not_valid", path, tickets=sale.tickets[1:])

    def give_back() -> None:
        g.manager.send(path, tickets=sale.tickets[:1])
        g.work()

    with g.refunding((sale.charge, tier.price)):
        g.network.overlap(give_back)
    g.expect_order(sale, "paid", "returned valid used", refunded=tier.price)


@SCENARIOS.add("after a reschedule an earlier order can return any ticket for its whole total")
def return_after_move(g: TicketGrader) -> None:
    tier = g.tier(refundable=False)
    sale = g.buy(g.buyer(), tier, tier)
    g.reschedule(tier, g.now + 10 * HOUR)
    _return(g, sale, 0, sale.bill.tickets[0].total)
    g.wait(11 * HOUR)
    path = f"{sale.path}/returns"
    sale.buyer.refused("too_late not_refundable", path, tickets=sale.tickets[1:])


@SCENARIOS.add("the right to return runs from the latest reschedule")
def return_window_after_move(g: TicketGrader) -> None:
    tier, buyer, days = g.tier(starts_in=90 * DAY), g.buyer(), g.settings["reschedule_days"]
    g.reschedule(tier, tier.starts_at + DAY)
    before = g.sell(buyer, tier, tier)
    g.wait(3 * DAY)
    g.reschedule(tier, tier.starts_at + 2 * DAY)
    moved, usual = g.now, g.tariff.returned(before.bill.tickets[0])
    g.jump(moved + days * DAY - MINUTE)
    _return(g, before, 0, tier.price)
    g.wait(2 * MINUTE)
    _return(g, before, 1, usual)


@SCENARIOS.add("a manager can return a ticket at any time, for its whole total")
def staff_return(g: TicketGrader) -> None:
    tier = g.tier(refundable=False, starts_in=HOUR)
    sale = g.buy(g.buyer(), tier, tier)
    g.wait(2 * HOUR)
    g.take_back(sale, 1)
    g.expect_mail(sale.buyer, "tickets_returned", sale.bill.tickets[1].total)


@SCENARIOS.add("a return is cut down to what is left of the order")
def return_cut_down(g: TicketGrader) -> None:
    sale = g.sell(g.buyer(), g.tier(), tender="card")
    g.goodwill(sale, sale.total - 900)
    _return(g, sale, 0, 900)
    g.expect_mail(sale.buyer, "tickets_returned", 900)


@SCENARIOS.add(
    "a ticket of a tier that is not refundable cannot be returned, if bought on the web too"
)
def final_sale_on_web(g: TicketGrader) -> None:
    sale = g.buy(g.buyer(), g.tier(refundable=False))
    sale.buyer.refused("not_refundable", f"{sale.path}/returns", tickets=sale.tickets)


@SCENARIOS.add("an order that was placed after a reschedule has no special right to return")
def ordered_after_move(g: TicketGrader) -> None:
    g.reschedule(tier := g.tier(), tier.starts_at + DAY)
    sale = g.sell(g.buyer(), tier)
    _return(g, sale, 0, g.tariff.returned(sale.bill.tickets[0]))
