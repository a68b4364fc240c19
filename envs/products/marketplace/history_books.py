"""The handbook's rules for sellers' money, as a random history keeps them."""

from collections import Counter
from dataclasses import dataclass, field

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.marketplace.scenarios.amounts import months_after, percent
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing, Parcel, Return, Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader


@dataclass(eq=False)
class Sale:
    """What has become of a parcel."""

    parcel: Parcel
    shop: "Shop"
    hold: int
    status: str = "paid"
    refunded: int = 0
    is_released: bool = False
    reversible: int = 0
    reserve: int = 0
    reserve_at: int = 0
    asked: Return | None = None
    asked_at: int = 0
    wants_credit: bool = False
    claim: str = ""  # The id of one that is open.
    was_claimed: bool = False
    label_price: int = 0  # While it can still be cancelled, or charged for the way back.
    is_tipped: bool = False

    @property
    def left(self) -> int:
        return self.parcel.total - self.refunded

    @property
    def is_sent(self) -> bool:
        return self.status in ("shipped", "delivered")


@dataclass(eq=False)
class Shop:
    """A seller's balance. Each change announces the money that it makes due at Stripe."""

    g: MarketGrader
    totals: Counter[str]  # The summary report's.
    seller: Seller
    listings: list[Listing]
    sales: list[Sale] = field(default_factory=list)
    is_suspended: bool = False
    available: int = 0
    debt: int = 0
    paid_out: int = 0
    is_paused: bool = False
    payout_months: set[tuple[int, int]] = field(default_factory=set)
    next_payout: int = 0
    plan_start: int = 0
    plan_months: int = 0
    reserve_percent: float = 0
    advance: int = 0
    advance_due: int = 0

    @property
    def is_active(self) -> bool:
        return not self.is_suspended

    @property
    def can_pay_out(self) -> bool:
        has_enough: bool = self.available >= self.g.settings["min_payout"]
        return has_enough and self.is_active and not self.is_paused

    @property
    def balance(self) -> dict[str, int]:
        pending = sum(each.parcel.earnings for each in self.sales if not each.is_released)
        held = pending + sum(each.reserve for each in self.sales)
        known = {"available": self.available, "debt": self.debt, "paid_out": self.paid_out}
        return known | {"pending": pending, "total": held + self.available - self.debt}

    def transfer(self, amount: int) -> int:
        self.g.due_transfer(self.seller, amount)
        self.available += amount
        self.totals["transferred"] += amount
        return amount

    def charge_fee(self, amount: int) -> None:
        self.debt += amount
        self.totals["seller_fees"] += amount

    def credit(self, amount: int, most_for_debt: int | None = None) -> int:
        """Returns what is transferred."""
        paid = min(self.debt, amount if most_for_debt is None else most_for_debt)
        self.debt -= paid
        return self.transfer(amount - paid)

    def give_back(self, sale: Sale, amount: int) -> None:
        sale.parcel.given_back += amount
        if not sale.is_released:
            return
        drawn = min(sale.reserve, amount)
        taken = min(amount - drawn, sale.reversible, self.available)
        self.g.due_reversal(self.seller, taken)
        sale.reserve -= drawn
        sale.reversible -= taken
        self.available -= taken
        self.totals["transferred"] -= taken
        self.debt += amount - drawn - taken

    def release(self, sale: Sale) -> None:
        g, earnings, sale.is_released = self.g, sale.parcel.earnings, True
        if earnings < 0:
            self.debt -= earnings
            return
        sale.reserve = percent(earnings, self.reserve_percent)
        sale.reserve_at = g.now + g.days("reserve_days")
        repaid = min(percent(earnings, g.settings["advance_repay_percent"]), self.advance)
        self.advance -= repaid
        rest = earnings - sale.reserve - repaid
        takes_half = "debt_takes_half" in g.company.rules
        sale.reversible = self.credit(rest, rest // 2 if takes_half else rest)

    def release_reserve(self, sale: Sale) -> None:
        sale.reversible += self.credit(sale.reserve)
        sale.reserve = 0

    def call_in_advance(self) -> None:
        self.debt, self.advance = self.debt + self.advance, 0

    def charge_what_is_due(self) -> None:
        while self.plan_start and months_after(self.plan_start, self.plan_months) <= self.g.now:
            if self.is_suspended:
                self.plan_start = 0
            else:
                self.plan_months += 1
                self.charge_fee(self.g.settings["plan_fee"])
        if self.advance_due <= self.g.now:
            self.call_in_advance()

    def pay_out(self, amount: int, is_asked: bool) -> None:
        self.g.due_payout(self.seller, amount)
        self.move_to_bank(amount)
        today = day_of(self.g.now)
        if is_asked and (today.year, today.month) in self.payout_months:
            self.charge_fee(self.g.settings["payout_fee"])
        self.payout_months |= {(today.year, today.month)} if is_asked else set()

    def move_to_bank(self, amount: int) -> None:
        self.available -= amount
        self.paid_out += amount
        self.totals["paid_out"] += amount
