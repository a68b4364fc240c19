"""What the handbook says that things cost, from a company's settings and policies."""

import calendar
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from stripe_gym.envs.products.company import Company

_WITH_BOOKING_FEE = ("web", "partner", "link", "resale")
_WITH_ORDER_FEE = ("web", "link")


class Ticket(NamedTuple):
    price: int
    discount: int
    fee: int
    tax: int

    @property
    def net(self) -> int:
        return self.price - self.discount

    @property
    def total(self) -> int:
        return self.net + self.fee + self.tax

    @property
    def amounts(self) -> dict[str, int]:
        return self._asdict() | {"total": self.total}


class Bill(NamedTuple):
    tickets: Sequence[Ticket]
    order_fee: int = 0
    others: int = 0  # Whatever else is bought or charged with the tickets.

    @property
    def total(self) -> int:
        return sum(each.total for each in self.tickets) + self.order_fee + self.others


def share(amount: int, bps: int) -> int:
    """To the nearest cent, and half a cent up."""
    return (amount * bps + 5000) // 10_000


def units(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def months_after(moment: int, months: int) -> int:
    then = datetime.fromtimestamp(moment, UTC)
    year, month = divmod(then.year * 12 + then.month - 1 + months, 12)
    day = min(then.day, calendar.monthrange(year, month + 1)[1])
    return int(then.replace(year=year, month=month + 1, day=day).timestamp())


class Tariff:
    def __init__(self, company: Company) -> None:
        self._settings, self._rules = company.settings, company.rules

    def discount(self, price: int, *percents: int) -> int:
        """Each percentage is taken from what the ones before it have left."""
        taken = 0
        for percent in percents:
            taken += ((price - taken) * percent + 99 * ("discounts_round_up" in self._rules)) // 100
        return taken

    def ticket(self, price: int, discount: int = 0, tax_bps: int = 0, fee: bool = True) -> Ticket:
        net, settings = price - discount, self._settings
        base = price if "fee_on_full_price" in self._rules else net
        uncapped = share(base, settings["booking_fee_bps"]) + settings["booking_fee_fixed"]
        charged = min(uncapped, settings["booking_fee_cap"]) if fee and net else 0
        return self.taxed(price, discount, charged, tax_bps)

    def taxed(self, price: int, discount: int, fee: int, tax_bps: int) -> Ticket:
        base = price - discount + fee * ("fee_is_taxed" in self._rules)
        return Ticket(price, discount, fee, share(base, tax_bps))

    def bill(
        self,
        prices: Sequence[int],
        channel: str = "web",
        tax_bps: int = 0,
        discounts: Sequence[int] = (),
        fee: bool = True,
    ) -> Bill:
        tickets = [
            self.ticket(price, discount, tax_bps, fee and channel in _WITH_BOOKING_FEE)
            for price, discount in zip(prices, discounts or [0] * len(prices), strict=True)
        ]
        has_order_fee = channel in _WITH_ORDER_FEE and any(each.net for each in tickets)
        return Bill(tickets, self._settings["order_fee"] * has_order_fee)

    def returned(self, ticket: Ticket, return_fee: int | None = None) -> int:
        """What the buyer's own return of it gives back. The fee is today's unless it is given."""
        kept = ticket.fee * ("booking_fee_is_returned" not in self._rules)
        kept += self._settings["return_fee"] if return_fee is None else return_fee
        return max(ticket.total - kept, 0)

    def commission(self, nets: Sequence[int], bps: int) -> int:
        if "commission_per_ticket" in self._rules:
            return sum(share(each, bps) for each in nets)
        return share(sum(nets), bps)

    def instalments(self, amount: int, count: int) -> list[int]:
        parts = [amount // count] * count
        parts[-1 if "odd_cents_last" in self._rules else 0] += amount % count
        return parts

    def drawn_from(self, payments: Sequence[int], refund: int) -> list[int]:
        """What a refund takes from each of an order's payments. Both lists are oldest first."""
        step = 1 if "oldest_payment_first" in self._rules else -1
        parts = []
        for left in payments[::step]:
            parts.append(min(left, refund))
            refund -= parts[-1]
        return parts[::step]
