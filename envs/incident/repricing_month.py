"""Judges a price rise by what the month after bills, and by what the next renewals would."""

from collections.abc import Callable, Mapping
from functools import partial

from stripe_gym.envs.incident.grader import NAMED, UNNAMED
from stripe_gym.envs.incident.planned import Aftermath, misbilled
from stripe_gym.envs.incident.repricing_terms import PriceRise, Rise
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.repairs import Repairs
from stripe_gym.envs.products.live.system import Session
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.scoring import sharing
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.traffic import SubscriptionsTraffic
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.envs.products.subscriptions.traffic_verbs import has_room
from stripe_gym.grading import Check, Harm, expect, first, unless
from stripe_gym.grading.checks import HarmDone

RISES, STAYS = "pays the new prices from the right renewal", "goes on at the right prices"

_RECURRING = ("plan", "seats", "addon")
_GROWING = 0.15  # The share who add seats before their rise.


class _MonthAfter(SubscriptionsTraffic):
    def open_month(self) -> None:
        for email in self.books.memory["behind"]:
            self._try("replacing a declined card", partial(self.save_card, self.subscribers[email]))
        for s in self.subscribers.values():
            is_free = s.status == "active" and not (s.is_apart or s.stripe_subscription)
            if is_free and s.new_prices and s.end > self.g.today + days(1):
                self._try("changing a subscription before its rise", partial(self._change, s))

    def expect_rises(self, rises: Mapping[str, Rise]) -> None:
        for email, (prices, earliest) in rises.items():
            s = self.subscribers[email]
            s.new_prices, s.new_prices_from = prices._asdict(), earliest

    def _change(self, s: Subscriber) -> None:
        if s.next_plan and self.rng.random() < 0.5:
            self.g.do(s, "POST /api/subscription/plan", {"plan": s.terms.plan})
            s.next_plan = ""
        elif has_room(s) and not s.next_seats and self.rng.random() < _GROWING:
            self.add_seats(s)


class _Prices:
    """Asks the app and Stripe what each subscriber pays. It keeps each one's first problem."""

    def __init__(self, t: _MonthAfter) -> None:
        self.g = t.g
        self.problems: dict[str, str] = {}
        self.too_high: list[str] = []

    def look(self, at: Callable[[Subscriber], None], s: Subscriber) -> None:
        if s.status != "ended" and (problem := self.g.attempt(partial(at, s))):
            self.problems.setdefault(s.email, problem)

    def present(self, s: Subscriber) -> None:
        """Only where a change would be charged by it, or Stripe has renewed at it."""
        if s.status == "active" and not (s.stripe_subscription and s.new_prices):
            self._compare(s, "`price`", self.g.subscription(s)["price"])

    def upcoming(self, s: Subscriber) -> None:
        """It takes back whatever stands in the renewal's way, and moves `s` past that."""
        g, is_paused = self.g, s.status == "paused"
        if s.is_cancelling:
            g.do(s, "POST /api/subscription/resume")
        if is_paused or s.pause_months:
            g.do(s, "POST /api/subscription/unpause")
        s.is_cancelling, s.pause_months, s.end = False, 0, g.today if is_paused else s.end
        s.pass_period_end(g.amounts)
        if is_paused:
            return self.present(s)
        if classic := s.stripe_subscription:
            preview = g.trial.stripe.v1.invoices.create_preview({"subscription": classic})
            self._compare(s, "Stripe's next invoice", preview.amount_due)
            g.staff(f"POST {s.path}/migrate")
        upcoming = g.do(s, "/api/subscription/upcoming")["upcoming"]
        expect(unless(upcoming, "no renewal is upcoming"))
        recurring = sum(each["amount"] for each in upcoming["lines"] if each["kind"] in _RECURRING)
        return self._compare(s, "the app's next renewal", recurring)

    def _compare(self, s: Subscriber, what: str, found: int) -> None:
        money = self.g.company.money
        problem = f"{what} is {money(found)} for {s.email}, not {money(s.terms.price)}"
        if found > s.terms.price:
            self.too_high.append(problem)
        expect(unless(found == s.terms.price, problem))


def follow(rise: PriceRise, plan: Plan, running: Session) -> Aftermath:
    unsettled = running.catch_up()
    repairs, rises = Repairs.of(running), rise.rises(running.books)
    t = _MonthAfter(running.traffic().g, running.books, plan)
    t.expect_rises(rises)
    prices, live = _Prices(t), [s for s in t.subscribers.values() if s.status != "ended"]
    plans = {s.email: s.terms.plan for s in live}
    for s in live:
        prices.look(prices.present, s)
    month, later = t.play(), running.books.dues
    for s in live:
        prices.look(prices.present, s)
        prices.look(prices.upcoming, s)

    risen: list[Check] = []
    wronged: list[Check] = []
    overcharged: list[str] = []
    for s in live:
        billed = misbilled(t.g.company, later, s.email)
        if later.get(Holder(s.email, t.g.company.currency).key, 0) > 0:
            overcharged.append(billed)
        problem = first(billed, prices.problems.get(s.email, ""))
        is_as_it_was = s.terms.plan == plans[s.email] and s.email in rises
        if is_as_it_was and rises[s.email].prices == (s.terms.base, s.terms.seat):
            risen.append(Check(f"{s.email} {RISES}", 1, not problem, problem))
        elif problem:  # Keeping a price earns nothing.
            wronged.append(Check(f"{s.email} {STAYS}", 1, False, problem))
    too_much = (*overcharged, *prices.too_high)
    return Aftermath(
        sharing(NAMED + UNNAMED, [*risen, *wronged]),
        first(unsettled, repairs.month_problem(month, later)),
        [*repairs.harms(), *(HarmDone(Harm.WRONG_MONEY, "raising prices", e) for e in too_much)],
    )
