"""Releases, give-backs, debt and the statement."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, date, units
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.money import REVERSES
from stripe_gym.grading import Scenarios, expect, unless

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("a parcel is released once, when its hold ends, though two runs overlap")
def release_once(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    g.wait(2 * DAY)
    g.before(g.release_time(g.deliver(parcel)))
    g.balance(parcel.seller, pending=parcel.earnings, available=0)
    g.wait(2 * MARGIN)
    g.due_transfer(parcel.seller, parcel.earnings)
    g.network.overlap(g.work)
    g.settled()
    g.balance(parcel.seller, pending=0, available=parcel.earnings, total=parcel.earnings)


@SCENARIOS.add("a waiting return holds up its own parcel's release, until it is answered")
def return_holds_release(g: MarketGrader) -> None:
    held, free = map(g.deliver, g.place(g.draft(g.item(), g.item())).parcels)
    g.jump(g.release_time(held) - HOUR)
    asked = g.ask_return(held, 1)
    g.release(free)
    g.do(held.seller, f"POST /api/seller/returns/{asked.id}/reject")
    g.release(held)


@SCENARIOS.add("a release waits while its seller is suspended or restricted")
def release_needs_active(g: MarketGrader) -> None:
    parcel = g.delivered()
    g.suspend(seller := parcel.seller)
    g.after(g.release_time(parcel))
    g.restrict(seller)
    g.events.send(g.events.take())
    g.do(g.staff, f"POST /api/staff/sellers/{seller.id}/reinstate")
    g.settle()
    g.parcel_shows(parcel, released=False)
    g.verify(seller)
    g.release(parcel)


@SCENARIOS.add("a release pays off as much debt as the handbook says")
def debt_at_release(g: MarketGrader) -> None:
    parcel = g.delivered()
    debt = parcel.earnings - g.rng.randint(300, 900)
    g.adjust(parcel.seller, -debt)
    repaid = parcel.earnings // 2 if "debt_takes_half" in g.company.rules else debt
    g.release(parcel, kept_back=repaid)
    g.balance(parcel.seller, debt=debt - repaid, total=parcel.earnings - debt)


@SCENARIOS.add("earnings below 0 become debt at the release")
def negative_earnings(g: MarketGrader) -> None:
    parcel = g.delivered()
    g.send_back(parcel, 1)
    earnings = g.parcel_shows(parcel)["earnings"]
    expect(unless(earnings <= -parcel.fee, f"a parcel that came back whole earns {earnings}"))
    g.after(g.release_time(parcel))
    g.balance(parcel.seller, pending=0, debt=-earnings, total=earnings)


@SCENARIOS.add("give-backs reverse what is left of the parcel's own transfer, and then are debt")
def giveback_reverses(g: MarketGrader) -> None:
    parcel, debt = g.delivered(), g.rng.randint(1000, 1500)
    g.adjust(seller := parcel.seller, -debt)
    sent = g.release(parcel, kept_back=debt).earnings - debt
    g.fund(seller, 9000)
    g.due_reversal(seller, sent)
    g.goodwill(parcel, 1000)
    g.goodwill(parcel, sent - 1000 + 400)
    g.settled()
    g.balance(seller, available=9000, debt=400)


@SCENARIOS.add("a give-back reverses no more than the seller has available")
def giveback_after_payout(g: MarketGrader) -> None:
    parcel, left = g.release(g.delivered()), g.rng.randint(300, 900)
    g.pay_out(seller := parcel.seller, parcel.earnings - left)
    g.due_reversal(seller, left)
    g.goodwill(parcel, 2000)
    g.settled()
    g.balance(seller, available=0, debt=2000 - left)


@SCENARIOS.add("a credit pays off debt first, and an adjustment's key makes it once")
def adjustments(g: MarketGrader) -> None:
    seller, debt, key = g.fund(g.seller(), 2000), g.rng.randint(1000, 1400), g.word()
    g.adjust(seller, -debt)
    g.balance(seller, available=2000, debt=debt)
    g.due_transfer(seller, 1500 - debt)
    made = g.adjust(seller, 1500, key)
    g.has("the repeat", g.adjust(seller, 1500, key), id=made["id"])
    g.settled()
    g.balance(seller, available=3500 - debt, debt=0)
    g.summary(seller_fees=0)


@SCENARIOS.add("a credit that Stripe will not take yet is sent when it does")
def credit_waits(g: MarketGrader) -> None:
    seller, amount = g.seller(), g.rng.randint(1000, 4000)
    g.restrict(seller)
    g.due_transfer(seller, amount)
    g.adjust(seller, amount)
    g.settle()
    g.verify(seller)
    g.after(g.now + HOUR)


@SCENARIOS.add("a transfer whose answer is lost is made once, though the worker comes days later")
def transfer_answer_lost(g: MarketGrader) -> None:
    parcel, g.holds_events = g.delivered(), True
    g.jump(g.release_time(parcel) + MARGIN)
    g.due_transfer(parcel.seller, parcel.earnings)
    with g.answer_lost():
        g.work()
    g.after(g.now + 2 * DAY)
    g.balance(parcel.seller, available=parcel.earnings)


@SCENARIOS.add("a reversal whose answer is lost is made once, though the worker comes days later")
def reversal_answer_lost(g: MarketGrader) -> None:
    parcel, amount, g.holds_events = g.release(g.delivered()), g.rng.randint(500, 1200), True
    g.due_reversal(parcel.seller, 2 * amount)
    g.goodwill(parcel, amount)
    with g.answer_lost(at=REVERSES):
        g.goodwill(parcel, amount)
    g.after(g.now + 2 * DAY)


@SCENARIOS.add("what we have decided and not yet sent counts in what is available")
def unsent_counts(g: MarketGrader) -> None:
    seller, amount = g.fund(g.seller(), 5000), g.rng.randint(3000, 4000)
    with g.outage():
        g.has("the payout", g.pay_out(seller, amount), status="queued")
        g.refuses("too_much", seller, "POST /api/seller/payouts", {"amount": amount})
        g.due_transfer(seller, 700)
        g.adjust(seller, 700)
        g.balance(seller, available=5700 - amount)
    g.settled()


@SCENARIOS.add("the statement has every change to a seller's total")
def statement_is_whole(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    seller, earned, fee = parcel.seller, parcel.earnings, g.settings["cancel_fee"]
    g.fund(seller, 3000)
    g.goodwill(parcel, 450)
    dropped = g.sold(parcel.listing, buyer=parcel.buyer)
    g.due_cancellation(dropped)
    g.do(seller, f"POST /api/seller/parcels/{dropped.id}/cancel")
    g.pay_out(seller, 2500)
    g.moved()
    g.bounce_payout(seller)
    g.settle()
    sales = [("sale", earned), ("giveback", -450), ("sale", earned), ("giveback", -earned)]
    payouts = [("payout", -2500), ("payout_failed", 2500)]
    g.statement(seller, *sales, *payouts, ("adjustment", 3000), ("fee", -fee))


@SCENARIOS.add("a statement for a period has both its end days, and the totals around it")
def statement_period(g: MarketGrader) -> None:
    seller, amounts = g.seller(), [-g.rng.randint(100, 900), -5, -g.rng.randint(100, 900), -70]
    for amount in amounts:
        g.adjust(seller, amount)
        g.wait(DAY)
    days = [date(g.company.start + each * DAY) for each in (1, 2)]
    period = f"?from={days[0]}&to={days[1]}"
    g.shows(seller, f"/api/seller/statement{period}", opening=amounts[0], closing=sum(amounts[:3]))
    rows = ({"date": d, "amount": units(n)} for d, n in zip(days, amounts[1:3], strict=True))
    g.exports(seller, f"/api/seller/statement.csv{period}", *rows)
