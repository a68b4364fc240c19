"""Payouts, asked for and scheduled."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR, day_of
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    MARGIN,
    months_after,
    next_long_month_end,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_PAYOUTS = "/api/seller/payouts"
_SCHEDULE = "PUT /api/seller/payout-schedule"
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _midnight(moment: int) -> int:
    return moment // DAY * DAY


@SCENARIOS.add("a payout is between the minimum and what is available, whatever the debt")
def payout_limits(g: MarketGrader) -> None:
    funds, least = g.rng.randint(5000, 9000), g.settings["min_payout"]
    g.adjust(seller := g.fund(g.seller(), funds), -1000)
    g.refuses("too_little", seller, f"POST {_PAYOUTS}", {"amount": least - 1})
    g.refuses("too_much", seller, f"POST {_PAYOUTS}", {"amount": funds + 1})
    g.pay_out(seller, least)
    g.due_payout(seller, funds - least)
    g.do(seller, f"POST {_PAYOUTS}")
    g.settled()
    g.balance(seller, available=0, paid_out=funds)


@SCENARIOS.add("a payout is made once, through an overlap and a lost answer")
def payout_once(g: MarketGrader) -> None:
    seller, amount, g.holds_events = g.fund(g.seller(), 12000), g.rng.randint(2000, 3000), True
    g.due_payout(seller, amount)
    g.network.overlap(partial(g.ask, seller, f"POST {_PAYOUTS}", {"amount": amount}, g.word()))
    with g.answer_lost():
        g.pay_out(seller, amount)
    g.after(g.now + 2 * DAY)
    g.balance(seller, available=12000 - 2 * amount)


@SCENARIOS.add("the first payout that is asked for in each calendar month is free")
def payout_fee(g: MarketGrader) -> None:
    seller, fee = g.fund(g.seller(), 12000), g.settings["payout_fee"]
    g.jump(next_long_month_end(g.now))
    for wait, debt in ((0, 0), (0, fee), (DAY, fee), (0, 2 * fee)):
        g.wait(wait)
        g.pay_out(seller, 2000)
        g.balance(seller, debt=debt)
    g.settled()


@SCENARIOS.add("scheduled and failed payouts do not use up the free one")
def free_payout_is_left(g: MarketGrader) -> None:
    seller = g.fund(g.daily_seller(), 3000)
    g.due_payout(seller, 3000)
    g.after(g.now + DAY)
    g.pay_out(g.fund(seller, 2500), 2500)
    g.moved()
    g.bounce_payout(seller)
    g.verify(seller)
    g.settle()
    g.do(seller, f"POST {_PAYOUTS}/resume")
    g.pay_out(seller, 2500)
    g.balance(seller, debt=0)


@SCENARIOS.add("a payout is paid when it reaches the bank")
def payout_arrives(g: MarketGrader) -> None:
    g.has("the payout", g.pay_out(seller := g.fund(g.seller(), 3000), 3000), status="sent")
    g.after(g.now + 2 * DAY)
    g.lists(seller, _PAYOUTS, {"status": "paid"})


@SCENARIOS.add("a paid payout can fail, and then stays failed and pauses the next")
def payout_fails(g: MarketGrader) -> None:
    seller, amount = g.fund(g.seller(), 6000), g.rng.randint(2000, 3000)
    payout = g.pay_out(seller, amount)["id"]
    g.moved()
    g.wait(2 * DAY)
    g.send(stale := g.events.take())
    g.lists(seller, _PAYOUTS, {"status": "paid"})
    g.bounce_payout(seller)
    g.verify(seller)
    g.send([*g.events.take() * 2, *stale])
    g.lists(seller, _PAYOUTS, {"status": "failed"})
    g.balance(seller, available=6000, paid_out=0, total=6000)
    g.refuses("payouts_blocked", seller, f"POST {_PAYOUTS}")
    g.mailed(seller, "payout_failed", payout)


@SCENARIOS.add("no payout is made while Stripe has payouts disabled, or the seller is suspended")
def payouts_blocked(g: MarketGrader) -> None:
    seller = g.fund(g.daily_seller(), 5000)
    g.restrict(seller, "external_account")
    g.after(g.now + DAY)
    g.shows(seller, "/api/seller", status="active", payouts_paused=False)
    g.refuses("payouts_blocked", seller, f"POST {_PAYOUTS}")
    g.suspend(seller)
    g.verify(seller)
    g.after(g.now + DAY)
    g.refuses("payouts_blocked", seller, f"POST {_PAYOUTS}")


@SCENARIOS.add("a new seller is paid out weekly, from the start of the company's payout day")
def weekly_payout(g: MarketGrader) -> None:
    seller, day = g.fund(g.new_seller(), 4000), _midnight(g.now) + DAY
    while _WEEKDAYS[day_of(day).weekday()] != g.settings["payout_weekday"]:
        day += DAY
    g.before(day)
    g.due_payout(seller, 4000)
    g.after(day)
    g.fund(seller, 3000)
    g.before(day + 7 * DAY)
    g.lists(seller, _PAYOUTS, {"scheduled": True})


@SCENARIOS.add("a monthly payout on the 31st falls on a short month's last day, and returns")
def monthly_payout(g: MarketGrader) -> None:
    seller, first = g.seller(), _midnight(next_long_month_end(g.now))
    g.jump(first + HOUR)
    g.do(seller, _SCHEDULE, {"schedule": "monthly", "day": 31})
    for months in (1, 2):
        g.fund(seller, 3000 + months)
        g.before(months_after(first, months))
        g.due_payout(seller, 3000 + months)
        g.after(months_after(first, months))


@SCENARIOS.add("a scheduled payout has that run's releases, and missed days make one")
def payout_after_release(g: MarketGrader) -> None:
    parcel = g.delivered(g.item(g.daily_seller()))
    g.due_transfer(seller := parcel.seller, parcel.earnings)
    g.due_payout(seller, parcel.earnings)
    g.jump(g.release_time(parcel) + MARGIN)
    g.work()
    g.moved()
    g.fund(seller, 3000)
    g.settled()


@SCENARIOS.add("a seller who is under the minimum on a payout day waits for the next")
def payout_day_is_missed(g: MarketGrader) -> None:
    least = g.settings["min_payout"]
    seller = g.fund(g.daily_seller(), least - 1)
    g.after(g.now + DAY)
    g.fund(seller, 1)
    g.settled()
    g.due_payout(seller, least)
    g.after(g.now + DAY)
