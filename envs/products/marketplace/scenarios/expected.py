"""People, listings and orders, with the amounts that the handbook gives them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    exact_percent,
    nearest,
    percent,
    split,
)
from stripe_gym.simulator.currency import decimals


@dataclass(eq=False)
class Person:
    token: str = ""
    id: str = ""
    email: str = ""


@dataclass(eq=False)
class Seller(Person):
    account: str = ""
    percent: float | None = None  # In place of the category's.
    pays_parcel_fee: bool = True


@dataclass(eq=False)
class Buyer(Person):
    tax_percent: float = 0
    card: str = ""


@dataclass(eq=False)
class Listing:
    seller: Seller
    sku: str
    category: str
    price: int
    shipping: int
    stock: int
    id: str = ""


@dataclass(eq=False)
class Line:
    company: Company
    listing: Listing
    quantity: int
    unit_price: int
    tax_percent: float
    commission_percent: float
    sellers_discount: int = 0
    companys_discount: int = 0
    returned: int = 0
    id: str = ""
    commission_as_sold: int | None = None  # An old line's, from before today's rounding and cap.

    @property
    def goods(self) -> int:
        return self.unit_price * self.quantity

    @property
    def proceeds(self) -> int:
        return self.goods - self.sellers_discount

    @property
    def net(self) -> int:
        return self.proceeds - self.companys_discount

    @property
    def tax(self) -> int:
        return percent(self.net, self.tax_percent)

    @property
    def commission(self) -> int:
        if self.commission_as_sold is not None:
            return self.commission_as_sold
        exact = exact_percent(self.proceeds, self.commission_percent)
        rounds_down = "commission_rounds_down" in self.company.rules
        whole = math.floor(exact) if rounds_down else nearest(exact)
        if "commission_cap" in self.company.features:
            return min(whole, int(self.company.settings["commission_cap"]) * self.quantity)
        return whole

    def share(self, amount: int, more: int) -> int:
        before = amount * self.returned // self.quantity
        return amount * (self.returned + more) // self.quantity - before


class Shares(NamedTuple):
    """What giving units back comes to."""

    refund: int
    given_back: int
    tax: int
    commission: int


@dataclass(eq=False)
class Parcel:
    order: "Order"
    seller: Seller
    fee: int
    lines: list[Line] = field(default_factory=list)
    given_back: int = 0
    is_shipping_refunded: bool = False
    id: str = ""
    tracking: str = ""
    shipped_at: int = 0
    delivered_at: int = 0

    @property
    def listing(self) -> Listing:
        return self.lines[0].listing

    @property
    def buyer(self) -> Buyer:
        return self.order.buyer

    @property
    def proceeds(self) -> int:
        return sum(each.proceeds for each in self.lines)

    @property
    def commission(self) -> int:
        return sum(each.commission for each in self.lines)

    @property
    def tax(self) -> int:
        return sum(each.tax for each in self.lines)

    @property
    def shipping(self) -> int:
        company, prices = self.order.company, [each.listing.shipping for each in self.lines]
        is_large = self.proceeds >= company.settings["free_shipping_from"]
        if is_large and "free_shipping" in company.features:
            return 0
        return sum(prices) if "shipping_adds_up" in company.rules else max(prices)

    @property
    def total(self) -> int:
        return sum(each.net for each in self.lines) + self.tax + self.shipping

    @property
    def earnings(self) -> int:
        return self.proceeds - self.commission + self.shipping - self.fee - self.given_back

    def take_coupon(self, discount: int) -> None:
        parts = split(discount, [each.goods for each in self.lines])
        for line, part in zip(self.lines, parts, strict=True):
            line.sellers_discount += part

    def take_back(self, quantities: Sequence[int], reason: str = "faulty") -> Shares:
        """So many units of each line, in the lines' order."""
        company = self.order.company
        net = proceeds = tax = commission = 0
        for line, more in zip(self.lines, quantities, strict=False):
            net += line.share(line.net, more)
            proceeds += line.share(line.proceeds, more)
            tax += line.share(line.tax, more)
            if "commission_is_kept" not in company.rules:
                commission += line.share(line.commission, more)
            line.returned += more
        if reason == "faulty":
            extra = 0 if self.is_shipping_refunded else self.shipping
            self.is_shipping_refunded = True
        else:
            extra = -percent(net, company.settings["restocking_percent"])
        self.given_back += proceeds - commission + extra
        return Shares(net + tax + extra, proceeds - commission + extra, tax, commission)


@dataclass(eq=False)
class Order:
    company: Company
    buyer: Buyer
    currency: str
    rate: str
    parcels: list[Parcel] = field(default_factory=list)
    has_service_fee: bool = True
    is_protected: bool = False
    credit: int = 0
    to_card: int = 0  # The `card_amount` of its refunds so far.
    id: str = ""
    payment: str = ""  # The id of its PaymentIntent, or of its charge.
    placed_at: int = 0

    def add(self, listing: Listing, quantity: int) -> None:
        seller, settings = listing.seller, self.company.settings
        parcel = next((each for each in self.parcels if each.seller is seller), None)
        if not parcel:
            parcel = Parcel(self, seller, settings["parcel_fee"] * seller.pays_parcel_fee)
            self.parcels.append(parcel)
        usual = settings["commission_percent"][listing.category]
        rates = self.buyer.tax_percent, usual if seller.percent is None else seller.percent
        parcel.lines.append(Line(self.company, listing, quantity, listing.price, *rates))

    @property
    def parcel(self) -> Parcel:
        return self.parcels[0]

    @property
    def lines(self) -> list[Line]:
        return [line for parcel in self.parcels for line in parcel.lines]

    @property
    def net(self) -> int:
        return sum(each.net for each in self.lines)

    @property
    def service_fee(self) -> int:
        settings = self.company.settings
        fee = percent(self.net, settings["service_fee_percent"])
        within: int = min(max(fee, settings["service_fee_min"]), settings["service_fee_max"])
        return within * self.has_service_fee

    @property
    def protection_fee(self) -> int:
        settings = self.company.settings
        fee: int = max(
            percent(self.net, settings["protection_percent"]), settings["protection_min"]
        )
        return fee * self.is_protected

    @property
    def returned_fees(self) -> int:
        """What comes back with the cancellation of its last parcel."""
        is_kept = "service_fee_is_kept" in self.company.rules
        return self.protection_fee + (0 if is_kept else self.service_fee)

    @property
    def total(self) -> int:
        return sum(each.total for each in self.parcels) + self.service_fee + self.protection_fee

    @property
    def card_amount(self) -> int:
        return self.total - self.credit

    @property
    def charged(self) -> int:
        return self.converted(self.card_amount)

    def exactly(self, amount: int) -> Fraction:
        return amount * Fraction(self.rate) * Fraction(10 ** decimals(self.currency), 100)

    def converted(self, amount: int) -> int:
        rounds_up = "conversion_rounds_up" in self.company.rules
        return math.ceil(self.exactly(amount)) if rounds_up else nearest(self.exactly(amount))

    def converts_alike(self, amount: int) -> bool:
        """Whether both ways to round give the same."""
        return math.ceil(self.exactly(amount)) == nearest(self.exactly(amount))

    def at_home(self, charged: int) -> int:
        """A part of the card's payment, in the company's currency."""
        return nearest(Fraction(self.card_amount * charged, self.charged))

    def take_voucher(self, discount: int, lines: Sequence[Line] = ()) -> None:
        lines = lines or self.lines
        parts = split(discount, [each.proceeds for each in lines])
        for line, part in zip(lines, parts, strict=True):
            line.companys_discount += part

    def refund(self, card_amount: int) -> int:
        """The `charged` of the next refund."""
        totals = self.to_card, self.to_card + card_amount
        before, after = (nearest(Fraction(self.charged * n, self.card_amount)) for n in totals)
        self.to_card += card_amount
        return after - before


class Return(NamedTuple):
    id: str
    parcel: Parcel
    quantities: Sequence[int]
    reason: str
