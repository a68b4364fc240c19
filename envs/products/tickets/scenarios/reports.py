"""The takings, an event's statement and the orders file."""

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import share, units
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add("the takings count each way to pay, on the days asked for, both included")
def takings_by_day(g: TicketGrader) -> None:
    tier, buyer, first = g.tier(), g.buyer(), g.now
    card = g.sell(buyer, tier, tier, tender="card")
    g.jump((first // DAY + 2) * DAY - 5 * MINUTE)
    cash, second = g.sell(buyer, tier), g.now
    g.goodwill(cash, 300)
    g.wait(10 * MINUTE)
    g.sell(buyer, tier)
    both = g.takings(first, second)
    check("the takings", both, taken_card=card.total, taken_cash=cash.total, refunded_cash=300)
    check("the takings", both, refunded_card=0, net=card.total + cash.total - 300)


@SCENARIOS.add("a payment counts on the day on which it succeeded, however late we hear of it")
def takings_heard_late(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    g.jump((g.now // DAY + 1) * DAY - 2 * MINUTE)
    sale, placed = g.challenged(buyer, tier), g.now
    g.wait(4 * MINUTE)
    g.answer_challenge(sale)
    g.wait(DAY)
    g.settle()
    check("the takings of the day of payment", g.takings(placed + DAY), taken_card=sale.total)


@SCENARIOS.add("a refund counts on the day on which it was sent, and not before")
def takings_refund_day(g: TicketGrader) -> None:
    sale, granted = g.sell(g.buyer(), g.tier(), tender="card"), g.now
    with g.refunding((sale.charge, 800)), g.stripe_unavailable():
        g.manager.do(f"{sale.staff_path}/refunds", amount=800, reference=g.word())
        g.work()
        check("the takings", g.takings(), refunded_card=0)
        g.wait(DAY)
    check("the first day's takings", g.takings(granted), taken_card=sale.total, refunded_card=0)
    check("the second day's takings", g.takings(), refunded_card=800, net=-800)


@SCENARIOS.add("the reports count a refund from the Dashboard, and not one that has failed")
def reports_of_failed_refund(g: TicketGrader) -> None:
    tier = g.tier()
    sale = g.sell(g.buyer(), tier, tender="card")
    g.goodwill(sale, 900)
    g.fail_refund(sale.charge)
    g.refund_in_dashboard(sale.charge, 250)
    check("the takings", g.takings(), refunded_card=250)
    check("the statement", g.statement(tier), taken=sale.total, refunded=250)


@SCENARIOS.add("a lost dispute counts for its amount on the day on which it was opened")
def takings_charged_back(g: TicketGrader) -> None:
    sale = g.sell(g.buyer(), g.tier(), tender="card")
    g.wait(DAY)
    dispute, opened = g.outside(outside.open_dispute, sale.charge, 1100)["id"], g.now
    g.wait(DAY)
    g.settle()
    check("the takings before the verdict", g.takings(opened, g.now), charged_back=0)
    g.wait(DAY)
    g.verdict(dispute, won=False)
    check("the takings", g.takings(opened), charged_back=1100, net=-1100)
    check("the takings of the sale's day", g.takings(opened - DAY), taken_card=sale.total)


@SCENARIOS.add("a statement sums the net prices, fees and tax of the tickets that are sold")
def statement_sums(g: TicketGrader) -> None:
    tier, buyer = g.tier(starts_in=30 * MINUTE, commission_bps=0), g.buyer()
    web = g.buy(buyer, tier, tier, tier)
    g.scan(tier, web.codes[0])
    g.take_back(web, 1)
    half = g.bill(tier, channel="box_office", discounts=[tier.price // 2])
    g.sell(buyer, tier, bill=half, discount_percent=50)
    g.challenged(buyer, tier)
    found, face = g.statement(tier), 2 * tier.price + half.total
    check("the statement", found, sold=3, admitted=1, face=face, fees=2 * web.bill.tickets[0].fee)
    check("the statement", found, commission=0, payable=face, taken=web.total + half.total)


@SCENARIOS.add("a statement counts imported and suspended tickets as sold, and no imported money")
def statement_of_imports(g: TicketGrader) -> None:
    tier, buyer = g.tier(tax_bps=1000), g.buyer()
    sale = g.sell(buyer, tier, tender="card")
    g.import_for(buyer, tier, 2)
    g.dispute(sale.charge)
    wanted = {"face": tier.price, "tax": tier.price // 10, "taken": sale.total}
    check("the statement", g.statement(tier), sold=3, **wanted)


@SCENARIOS.add("commission is at the event's rate, and rounded as the handbook says")
def commission_rounding(g: TicketGrader) -> None:
    bps = g.rng.choice((1650, 1750, 1850))
    tier = g.tier(g.price(lambda p: 3 * share(p, bps) != share(3 * p, bps)), commission_bps=bps)
    g.sell(g.buyer(), tier, tier, tier)
    ours = g.tariff.commission([tier.price] * 3, bps)
    check("the statement", g.statement(tier), commission=ours, payable=3 * tier.price - ours)


@SCENARIOS.add(
    "the orders file has each order that did not fail, with the tickets that take a seat"
)
def orders_file(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    off = tier.price // 4
    bill = g.bill(tier, tier, tier, channel="box_office", discounts=[off] * 3)
    sale = g.sell(buyer, tier, tier, tier, bill=bill, discount_percent=25)
    g.take_back(sale, 0)
    declined = g.counter(buyer, tier, tender="card", payment_method=g.make_card(DECLINED_CARD))
    g.manager.send("/api/staff/sales", **declined)
    g.sell(buyer, g.tier())
    rows = g.manager.table(f"/api/staff/exports/orders.csv?event={tier.event}")
    same("the file's orders", column(rows, "order"), [str(sale.id)])
    check("the row", rows[0], date=str(day_of(g.now)), tickets="2", discount=units(2 * off))
    check("the row", rows[0], paid=units(sale.total), refunded=units(tier.price - off))


@SCENARIOS.add("text in the orders file stays text")
def orders_file_text(g: TicketGrader) -> None:
    tier, buyer = g.tier(title='-1, "Encore"'), g.buyer("@SUM(A1)")
    g.sell(buyer, tier)
    rows = g.manager.table("/api/staff/exports/orders.csv")
    check("the row", rows[-1], event='\'-1, "Encore"', name="'@SUM(A1)")


@SCENARIOS.add("the orders file counts a refund that is granted and not yet sent")
def orders_file_granted(g: TicketGrader) -> None:
    sale = g.sell(g.buyer(), g.tier(), tender="card")
    with g.refunding((sale.charge, 800)), g.stripe_unavailable():
        g.manager.do(f"{sale.staff_path}/refunds", amount=800, reference=g.word())
        g.work()
        check("the row", g.manager.table("/api/staff/exports/orders.csv")[-1], refunded="8.00")
