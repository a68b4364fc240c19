"""The handbook's rules for one account's subscription, as a random history's model."""

from dataclasses import dataclass, field, replace
from datetime import date

from dateutil.relativedelta import relativedelta

from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.subscriptions.history_books import Books, Invoice, require
from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    Terms,
    days,
    percent,
    rounded,
    unused,
    with_tax,
)

PLANS = ("starter", "team", "business")


@dataclass
class Coupon:
    percent: int
    amount: int
    periods: int | None

    def off(self, price: int) -> int:
        return percent(price, self.percent) + min(self.amount, price)


@dataclass
class Subscription:
    terms: Terms  # Without its add-ons.
    status: str
    start: date
    end: date
    billing_day: int
    addons: dict[str, int] = field(default_factory=dict)
    next_addons: dict[str, int] = field(default_factory=dict)
    next_plan: str | None = None
    next_seats: int | None = None
    next_months: int | None = None
    is_cancelling: bool = False
    coupon: Coupon | None = None
    percent_off_changes: int = 0
    pause_months: int = 0
    units: int = 0
    ordered: int = 0  # Services that wait for the next invoice.
    extended: int = 0
    contract: int = 0  # Its yearly amount. It is paid monthly, and no history outlasts a term.
    invoices: list[Invoice] = field(default_factory=list)

    def after(self, months: int) -> date:
        return self.end + relativedelta(months=months, day=self.billing_day)


class Model(Books):
    def __init__(self, company: Company, today: date, rate: int) -> None:
        super().__init__(company, today, rate)
        self.rules = company.rules
        self.live: Subscription | None = None
        self.has_subscribed = self.has_used_guarantee = self.has_new_card = False
        self.last_pause = date.min
        self.reward: int | None = None  # The referrer's, once it is decided.

    @property
    def has_access(self) -> bool:
        return self.live is not None and self.live.status in ("trialing", "active", "past_due")

    @property
    def first_paid(self) -> Invoice | None:
        periods = (each for each in self.having("paid") if each.kind == "period")
        return min(periods, key=lambda each: each.paid_on or date.max, default=None)

    def price(self, sub: Subscription) -> int:
        return sub.contract or self.amounts.with_addons(sub.terms, **sub.addons).price

    def monthly_value(self, sub: Subscription) -> int:
        price, coupon = self.price(sub), sub.coupon
        lasting = coupon.off(price) if coupon and coupon.periods is None else 0
        return rounded(price - lasting, sub.terms.months)

    def standard(self) -> Subscription:
        require(self.live, "no_subscription")
        assert self.live
        require(not self.live.contract, "managed")
        return self.live

    def changeable(self) -> Subscription:
        sub = self.standard()
        require(sub.status in ("trialing", "active"), "not_active")
        return sub

    def subscribe(
        self, terms: Terms, is_trial: bool, coupon: Coupon | None, contract: int = 0
    ) -> None:
        require(not self.live, "already_subscribed")
        self.require_paid_up()
        require(not is_trial or not self.has_subscribed, "trial_used")
        sub = Subscription(terms, "active", self.today, self.today, self.today.day, coupon=coupon)
        sub.contract, sub.end = contract, sub.after(1 if contract else terms.months)
        if is_trial:
            sub.status, sub.end = "trialing", self.today + days(self.settings["trial_days"])
        elif contract:
            self._bill_instalment(sub, contract % 12)
        else:
            self._bill_period(sub, is_purchase=True)
        self.live, self.has_subscribed = sub, True

    def buy_more(self, sub: Subscription, more: Subscription) -> None:
        rise = self.price(more) - self.price(sub)
        amount = self.amounts.proration(rise, self.today, sub.start, sub.end)
        if amount > 0 and sub.status != "trialing":
            discount, period = percent(amount, sub.percent_off_changes), (self.today, sub.end)
            sub.invoices.append(self.issue("change", amount, 0, discount, period, is_purchase=True))
        sub.terms, sub.addons = more.terms, more.addons

    def move_down(self, sub: Subscription, plan: str) -> None:
        sub.terms = self.amounts.downgraded(sub.terms, plan)
        if plan == "starter":
            sub.addons.pop("audit", None)
            sub.next_addons.pop("audit", None)

    def set_months(self, sub: Subscription, months: int) -> None:
        monthly = replace(sub.terms, months=1, months_paid=1)
        sub.terms = self.amounts.yearly(monthly) if months == 12 else monthly

    def end(self) -> None:
        if self.live:
            self._bill_leftovers(self.live)
        self.live = None

    def terminate(self, refund: bool) -> None:
        require(self.live, "no_subscription")
        invoices = self.live.invoices if self.live and refund else []
        self.end()
        for invoice in (each for each in invoices if each.status == "paid"):
            assert invoice.period
            value = unused(invoice.recurring, *invoice.period, self.today)
            self.give_back(invoice, with_tax(value, invoice.rate))

    def claim_guarantee(self) -> None:
        require(self.live, "no_subscription")
        first, window = self.first_paid, days(self.settings["guarantee_days"])
        is_in_time = first and first.paid_on and self.today <= first.paid_on + window
        is_covered = self.live and not self.live.contract and not self.has_used_guarantee
        require(is_in_time and is_covered, "not_eligible")
        self.live, self.has_used_guarantee = None, True
        for invoice in self.having("open"):
            self.void(invoice)
        for invoice in self.having("paid"):
            self.give_back(invoice, invoice.creditable)

    def write_off(self, invoice: Invoice) -> None:
        invoice.status = "uncollectible"
        self.end()

    def run(self) -> None:
        """What a billing run does today."""
        sub = self.live
        while sub and sub.contract and sub.end <= self.today:
            sub.start, sub.end = sub.end, sub.after(1)
            self._bill_instalment(sub)
        self._chase()
        self._present()
        while (sub := self.live) and sub.end <= self.today:
            if sub.is_cancelling:
                self.end()
            elif sub.status in ("past_due", "suspended"):
                break
            elif sub.pause_months:
                self._bill_leftovers(sub)
                sub.status, self.last_pause = "paused", sub.end
                sub.start, sub.end, sub.pause_months = sub.end, sub.after(sub.pause_months), 0
            else:
                self.renew(sub)
            self._present()
        self._decide_referral()

    def renew(self, sub: Subscription) -> None:
        other = sum(self._take_leftovers(sub))
        sub.terms = replace(sub.terms, seats=sub.next_seats or sub.terms.seats)
        self.set_months(sub, sub.next_months or sub.terms.months)
        if sub.next_plan:
            self.move_down(sub, sub.next_plan)
        sub.addons |= sub.next_addons
        sub.next_seats, sub.next_months, sub.next_plan, sub.next_addons = None, None, None, {}
        if sub.status == "trialing":
            sub.billing_day = sub.end.day
        sub.status, sub.start, sub.end = "active", sub.end, sub.after(sub.terms.months)
        self._bill_period(sub, other)

    def _bill_period(self, sub: Subscription, other: int = 0, *, is_purchase: bool = False) -> None:
        price, coupon = self.price(sub), sub.coupon or Coupon(0, 0, None)
        period, sub.percent_off_changes = (sub.start, sub.end), coupon.percent
        discount = coupon.off(price)
        invoice = self.issue("period", price, other, discount, period, is_purchase=is_purchase)
        sub.invoices.append(invoice)
        if coupon.periods:
            coupon.periods -= 1
            sub.coupon = coupon if coupon.periods else None

    def _take_leftovers(self, sub: Subscription) -> tuple[int, int]:
        is_free = sub.contract or sub.status in ("trialing", "paused")
        overage = self.amounts.overage(sub.units, sub.terms.plan, sub.terms.months)
        leftovers, sub.units, sub.ordered = (0 if is_free else overage, sub.ordered), 0, 0
        return leftovers

    def _bill_leftovers(self, sub: Subscription) -> None:
        for amount in filter(None, self._take_leftovers(sub)):
            self.issue("closing", 0, amount)

    def _bill_instalment(self, sub: Subscription, remainder: int = 0) -> None:
        amount, other = sub.contract // 12 + remainder, sum(self._take_leftovers(sub))
        sub.invoices.append(invoice := self.issue("period", amount, other, 0, (sub.start, sub.end)))
        invoice.due_on = self.today + days(self.settings["contract_net_days"])

    def _chase(self) -> None:
        for invoice in self.having("open"):
            if invoice.due_on and invoice.due_on < self.today:
                invoice.overdue_on = invoice.due_on + days(1)
        for invoice in self.overdue:
            if not invoice.due_on and (self.has_new_card or self._is_retry_due(invoice)):
                self.attempt(invoice)
        self.has_new_card = False
        self._review()
        is_past_grace = any(self._is_late(each, "grace_days") for each in self.overdue)
        if self.live and self.live.status == "past_due" and is_past_grace:
            self.live.status = "suspended"
        for invoice in self.overdue:
            if not invoice.due_on and self._is_late(invoice, "write_off_days"):
                self.write_off(invoice)

    def _is_retry_due(self, invoice: Invoice) -> bool:
        assert invoice.overdue_on and invoice.tried_on
        retries = (invoice.overdue_on + days(each) for each in self.settings["retry_days"])
        return any(invoice.tried_on < day <= self.today for day in retries)

    def _is_late(self, invoice: Invoice, setting: str) -> bool:
        assert invoice.overdue_on
        return invoice.overdue_on + days(self.settings[setting]) <= self.today

    def _present(self) -> None:
        for invoice in self.having("open"):
            if not invoice.due_on and not invoice.tried_on:
                self.attempt(invoice)
        self._review()

    def _review(self) -> None:
        if self.live and self.live.status == "active" and self.overdue:
            self.live.status = "past_due"
        elif self.live and self.live.status in ("past_due", "suspended") and not self.overdue:
            self.live.status = "active"

    def _decide_referral(self) -> None:
        first, wait = self.first_paid, days(self.settings["referral_wait_days"])
        if not first or not first.paid_on or self.today < first.paid_on + wait:
            return
        if self.reward is None:
            earned = percent(first.recurring, self.settings["referral_percent"])
            has_stayed = self.live and first in self.live.invoices
            self.reward = min(earned, self.settings["referral_cap"]) if has_stayed else 0
        if first.is_undone:
            self.reward = 0
