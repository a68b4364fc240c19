"""An order while it is being priced."""

from dataclasses import dataclass

from boxoffice.db import Row


@dataclass
class Line:
    """One ticket."""

    tier_id: int
    price: int
    refundable: bool
    discount: int = 0
    fee: int = 0
    tax: int = 0

    @property
    def net(self) -> int:
        return self.price - self.discount

    @property
    def total(self) -> int:
        return self.net + self.fee + self.tax


@dataclass
class Basket:
    event: Row
    buyer: Row
    channel: str
    lines: list[Line]
    order_fee: int = 0
    # <feature promo_codes>
    promo: Row | None = None
    promo_given: int = 0
    # </feature>
    member_discount: int = 0  # <feature memberships/>
    credit: int = 0  # <feature gift_credit/>
    plan_fee: int = 0  # <feature instalments/>
    schedule: tuple[Row, ...] = ()  # <feature instalments/>
    extras: tuple[Row, ...] = ()  # <feature extras/>
    by_bank: bool = False  # <feature bank_debits/>

    @property
    def total(self) -> int:
        parts = [
            sum(line.total for line in self.lines),
            self.order_fee,
            sum(extra["total"] for extra in self.extras),  # <feature extras/>
            self.plan_fee,  # <feature instalments/>
        ]
        return sum(parts)


def lines_of(tier_id: int, price: int, refundable: object, quantity: int) -> list[Line]:
    return [Line(tier_id, price, bool(refundable)) for _ in range(quantity)]
