"""What customers and staff do in the traffic's stories. Each owes once the app has accepted it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from stripe_gym.envs.products.subscriptions.history_model import PLANS, Coupon
from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    Terms,
    days,
    major,
    months_after,
    percent,
    unused,
    with_tax,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.traffic_books import Bookkeeping
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber, Sum
from stripe_gym.simulator.store import Json

SUBSCRIBE, SEATS = "POST /api/subscription", "POST /api/subscription/seats"
SOON = 9  # The most days until a renewal that a story waits for.

_TRADES = ("Studio", "Logistics", "& Partners", "Consulting", "Clinic", "Builders", "Media", "Law")
_ABROAD = ("US", "US", "CA", "CH", "FI", "GB", "DE", "NL", "IE", "AU")
_CARDS = ("4242424242424242", "5555555555554444", "4000056655665556")
_CARD_YEARS = 5  # So that none runs out in the longest episode.

Test = Callable[[Subscriber], object]


class Desk(Bookkeeping):
    def reference(self) -> str:
        return f"{self.rng.getrandbits(48):012x}"

    def sign_up(self, country: str = "", card: bool = True, **more: Any) -> Subscriber:
        """Without a `country`, it is anywhere, and may have a tax ID."""
        if not country:
            country = self._country()
            more |= {"tax_id": self.tax_id(country)} if self.rng.random() < 0.3 else {}
        body = self._firm(country) | more
        made = self.g.do("", "POST /api/signup", body, 201)
        s = self._enrol(made["account"]["id"], made["token"], body)
        if card:
            self.save_card(s)
        return s

    def tax_id(self, country: str) -> str:
        return f"{country}{self.rng.randrange(10**8, 10**9)}"

    def save_card(self, s: Subscriber) -> None:
        expiry = {"exp_month": self.rng.randint(1, 12), "exp_year": self.g.today.year + _CARD_YEARS}
        card: Any = {"type": "card", "card": {"number": self.g.pick(_CARDS), **expiry}}
        s.card = self.g.trial.stripe.v1.payment_methods.create(card).id
        self.g.do(s, "PUT /api/card", {"payment_method": s.card})

    def move(self, s: Subscriber) -> None:
        """To a country with less tax than any that the company can be in."""
        country = self.g.pick(("US", "CA", "CH"))
        self.g.do(s, "PATCH /api/account", {"country": country})
        s.rate = self.g.amounts.rate(country)

    def terms(self, plan: str = "", interval: str = "month") -> Terms:
        plan = plan or self.rng.choices(PLANS, (5, 4, 1))[0]
        included = self.g.settings["plans"][plan]["included_seats"]
        return self.g.amounts.terms(plan, included + self.g.pick((0, 0, 1, 2, 3)), interval)

    def subscribe(self, s: Subscriber, terms: Terms, key: str = "", **more: Any) -> Sum:
        today, is_trial = self.g.today, more.get("trial", False)
        made = self.g.do(s, SUBSCRIBE, order_of(terms) | more, 201, key)
        s.terms, s.status = terms, "trialing" if is_trial else "active"
        s.end = today + days(self.g.settings["trial_days"] * is_trial)
        s.billing_day = s.end.day
        if is_trial:
            return Sum(0)
        s.begin_period(terms.months)
        self.bill(s, first := s.period_sum())
        s.invoice = {"id": made["invoice"]["id"]}
        shows("the subscription", made["subscription"], status="active", seats=terms.seats)
        return first

    def new_subscriber(self, plan: str = "", country: str = "") -> Subscriber:
        s = self.sign_up(country)
        self.subscribe(s, self.terms(plan), self.reference())
        return s

    def with_coupon(self, coupon: Coupon) -> Subscriber:
        code = f"SAVE{coupon.percent or coupon.amount}-{coupon.periods or 'ALWAYS'}"
        made = self.books.memory.setdefault("coupons", [])
        if code not in made:
            off = {"percent": coupon.percent} if coupon.percent else {"amount": coupon.amount}
            body = {"code": code, "periods": coupon.periods, **off}
            self.g.staff("POST /staff/api/coupons", body, 201)
            made.append(code)
        s = self.sign_up()
        s.coupon = coupon
        self.subscribe(s, self.terms(), coupon=code)
        return s

    def bring_over(self, terms: Terms, renews_on: date) -> Subscriber:
        """It is imported, at a price of its own for all its seats."""
        price = terms.base + (terms.seats - terms.included) * terms.seat
        terms = replace(terms, base=price - self.rng.randrange(0, 600, 50), included=terms.seats)
        row = {"ref": self.reference(), **self._firm(self._country()), **order_of(terms)}
        row |= {"price": major(terms.base), "paid_until": renews_on - days(1)}
        text = "\n".join(",".join(map(str, cells)) for cells in (row, row.values()))
        made = self.g.staff("POST /staff/api/imports", {"csv": text})["imported"]
        lists("the imported rows", made, "ref", row["ref"])
        s = self._enrol(made[0]["account"], made[0]["token"], row)
        s.terms, s.status, s.is_apart = terms, "active", True
        s.start, s.end = months_after(renews_on, -terms.months), renews_on
        s.billing_day = renews_on.day
        self.save_card(s)
        return s

    def find(self, fits: Test) -> Subscriber | None:
        free = (s for s in self.subscribers.values() if not s.is_apart and s.email not in self.busy)
        if not (found := [each for each in free if fits(each)]):
            return None
        return self._take_up(self.g.pick(found))

    def regular(self, fits: Test = bool, plan: str = "") -> Subscriber:
        """One with a week or more of its period left. If nobody fits, someone starts on `plan`."""
        later = self.g.today + days(7)

        def is_right(s: Subscriber) -> object:
            has_last_discount = s.percent_off_changes and not s.coupon  # That is a cause's case.
            return s.is_steady and s.end >= later and not has_last_discount and fits(s)

        return self.find(is_right) or self.new_subscriber(plan)

    def renewing_soon(self, plan: str, fits: Test = bool) -> Subscriber:
        """A bare one on this plan that renews in 4 to `SOON` days. It has no later story."""
        first, last = self.g.today + days(4), self.g.today + days(SOON)

        def is_right(s: Subscriber) -> object:
            is_plain = s.is_steady and s.is_bare and s.terms.plan == plan
            return is_plain and first <= s.end <= last and fits(s)

        s = self.find(is_right) or self.bring_over(self.g.amounts.terms(plan), self.soon())
        s.is_apart = True
        return s

    def soon(self) -> date:
        return self.g.today + days(self.rng.randint(4, SOON))

    def owe_rise(self, s: Subscriber, new: Terms) -> Sum:
        amount = self.g.amounts.proration(new.price - s.terms.price, self.g.today, s.start, s.end)
        rise = Sum(amount, percent(amount, s.percent_off_changes)) if amount > 0 else Sum(0)
        self.bill(s, rise)
        s.terms = new
        return rise

    def buy(self, s: Subscriber, route: str, body: Json, new: Terms) -> Sum:
        done = self.g.do(s, route, body)
        rise = self.owe_rise(s, new)
        shows("the subscription", done["subscription"], plan=new.plan, seats=new.seats)
        return rise

    def add_seats(self, s: Subscriber, count: int = 0) -> Sum:
        new = s.terms.plus_seats(count or self.rng.randint(1, 3))
        return self.buy(s, SEATS, {"seats": new.seats}, new)

    def add_seats_in_app(self, s: Subscriber, body: Json) -> None:
        """Through the first API, as installed copies do."""
        self.g.do(s, "POST /v1/seats", body)
        self.owe_rise(s, s.terms.plus_seats(body["add"]))

    def upgrade(self, s: Subscriber) -> None:
        plan = PLANS[PLANS.index(s.terms.plan) + 1]
        new = self.g.amounts.upgraded(s.terms, plan)
        self.buy(s, "POST /api/subscription/plan", {"plan": plan}, new)

    def downgrade(self, s: Subscriber) -> None:
        self.g.do(s, "POST /api/subscription/plan", {"plan": "starter"})
        s.next_plan = "starter"

    def drop_seats(self, s: Subscriber) -> None:
        seats = max(s.terms.seats - self.rng.randint(1, 3), 1)
        self.g.do(s, SEATS, {"seats": seats})
        s.next_seats = seats

    def reprice(self, s: Subscriber, base: int, seat: int) -> None:
        self.g.staff(f"POST {s.path}/price", {"base": base, "seat": seat})
        is_rise = base > s.terms.base or seat > s.terms.seat
        s.new_prices, s.is_apart = {"base": base, "seat": seat}, True
        s.new_prices_from = self.g.today + days(self.g.settings["price_notice_days"] * is_rise)

    def use(self, s: Subscriber, least: float, most: float) -> None:
        """So many times a month's allowance."""
        units = int(self.g.amounts.allowance(s.terms.plan) * self.rng.uniform(least, most))
        self.g.do(s, "POST /api/usage", {"id": self.reference(), "units": units}, 201)
        if self.g.today < s.end:
            s.units += units
        else:
            s.next_units += units

    def order_service(self, s: Subscriber, when: str) -> tuple[int, int]:
        """Returns the order's id and amount."""
        code = self.g.pick(sorted(self.g.settings["services"]))
        quantity = self.rng.randint(1, 4) if code == "training" else 1
        body = {"code": code, "quantity": quantity, "when": when}
        made = self.g.do(s, "POST /api/services", body, 201, self.reference())
        amount = self.g.settings["services"][code]["price"] * quantity
        if when == "now":
            self.bill(s, Sum(amount))
        else:
            s.ordered += amount
        return made["id"], amount

    def cancel_service(self, s: Subscriber, order: int, amount: int, rate: int) -> None:
        self.g.do(s, f"POST /api/services/{order}/cancel")
        kept = percent(amount, self.g.settings["service_cancel_percent"])
        self.owe(s.email, -with_tax(amount - kept, rate))

    def terminate(self, s: Subscriber, rate: int, *paid: tuple[Sum, date]) -> None:
        """With a refund of the invoices that were paid on these days, at this rate."""
        self.g.terminate(s, refund=True)
        self.end(s)
        s.is_apart = True
        for (subtotal, discount), start in paid:
            value = unused(subtotal - discount, start, s.end, self.g.today)
            self.owe(s.email, -with_tax(value, rate))

    def claim_guarantee(self, s: Subscriber) -> None:
        """For someone who has had one invoice."""
        self.g.do(s, "POST /api/subscription/guarantee")
        s.close(self.g.amounts)  # Nothing that was unbilled is billed.
        s.is_apart = True
        self.owe(s.email, -self.g.amounts.bill(s.terms.price, s.rate).total)

    def _country(self) -> str:
        return self.g.company.country if self.rng.random() < 0.6 else self.g.pick(_ABROAD)

    def _firm(self, country: str) -> Json:
        person = self.newcomer()
        name = f"{person.name.split()[-1]} {self.g.pick(_TRADES)}"
        return {"name": name, "email": person.email, "country": country}

    def _enrol(self, account: int, token: str, firm: Json) -> Subscriber:
        s = Subscriber(account, token, firm["email"], firm["name"])
        is_reverse_charged = firm.get("tax_id") and firm["country"] != self.g.company.country
        s.rate = 0 if is_reverse_charged else self.g.amounts.rate(firm["country"])
        self.subscribers[s.email] = s
        return self._take_up(s)

    def _take_up(self, s: Subscriber) -> Subscriber:
        self.busy.add(s.email)
        self.owe(s.email, 0)  # It records the habit, whose money may move only at a renewal.
        return s


def order_of(terms: Terms) -> Json:
    interval = "year" if terms.months == 12 else "month"
    return {"plan": terms.plan, "interval": interval, "seats": terms.seats}


def has_room(s: Subscriber) -> bool:
    """For three more seats, on any plan."""
    return s.terms.seats <= 5
