"""Sellers, buyers and orders in the shapes of earlier years. `records` says what each is."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import floor
from typing import NamedTuple

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.cast import (
    Fact,
    People,
    fairground_category,
    fairground_country,
)

_UNITS = 3


class Shape(NamedTuple):
    seller: str
    category: str
    days_ago: int  # When it was paid. It is shipped a day later.
    is_delivered: bool = True  # A day after that.
    in_yen: bool = False


_SHAPES = {
    "long_window": Shape("agreed", "books", 42),
    "no_commission": Shape("agreed", "home", 11),
    "destination": Shape("agreed_zero", "books", 11),
    "fairground": Shape("fairground", "home", 11),
    "fairground_food": Shape("fairground", "food", 11, in_yen=True),
    "old_rate": Shape("in_debt", "home", 11, in_yen=True),
    "part_returned": Shape("paying_out", "books", 11),
    "destination_shipped": Shape("founding", "books", 3, is_delivered=False),
    "no_hold": Shape("founding", "home", 3, is_delivered=False),
}


def old_records(people: People) -> Fact:
    return _Past(people).play()


class _Past:
    def __init__(self, people: People) -> None:
        self.people, self.api, self.account = people, people.api, people.account
        self.company, self.settings = people.company, people.company.settings
        self.debt = people.rng.randint(900, 2400)
        percent = people.rng.choice((4.5, 5, 5.5))
        self.sellers = {
            "founding": self._seller(terms="founding"),
            "agreed": self._seller(commission_percent=percent) | {"agreed_percent": percent},
            "agreed_zero": self._seller(commission_percent=0) | {"agreed_percent": 0},
            "fairground": self._seller(imported=True),
            "in_debt": self._seller(debt=self.debt),
            "paying_out": self._seller(),
        }
        self.buyers = {
            "regular": people.buyer("US"),
            "charter": people.buyer("CA", tier="charter"),
            "exempt": people.buyer("DE", tax_exempt=1),
        }
        self.orders: dict[str, Fact] = {}
        self.later: list[tuple[int, Callable[[], None]]] = []

    def play(self) -> Fact:
        start = self.company.start
        for name, shape in _SHAPES.items():
            self.later.append((start - shape.days_ago * DAY, partial(self._sell, name, shape)))
        self.later += [(start - DAY, self._adjust), (start, self._pay_out)]
        while self.later:
            self.later.sort(key=lambda each: each[0])
            self.account.now, happen = self.later.pop(0)
            happen()
        return {
            "old_sellers": self.sellers,
            "old_buyers": self.buyers,
            "old_orders": self.orders,
            "old_accounts": [each["account"] for each in self.sellers.values()],
        }

    def _seller(self, imported: bool = False, **columns: object) -> Fact:
        categories = ("books", "home", "food") if imported else ("books", "home")
        balance = dict.fromkeys(("pending", "available", "debt", "paid_out"), 0)
        terms = {"agreed_percent": None, "founding": "terms" in columns, "balance": balance}
        return self.people.seller(categories, imported, **columns) | terms

    def _price(self, name: str, shape: Shape, buyer: Fact) -> Fact:
        seller, settings = self.sellers[shape.seller], self.settings
        listing = seller["listings"][shape.category]
        goods, percent = listing["price"] * _UNITS, seller["agreed_percent"]
        percent = settings["commission_percent"][shape.category] if percent is None else percent
        percent = settings["old_commission_percent"] if name == "no_commission" else percent
        tax = _percent(goods, settings["tax_percent"][buyer["country"]])
        fee = max(_percent(goods, settings["service_fee_percent"]), settings["service_fee_min"])
        total = goods + tax + listing["shipping"] + fee
        rate = f"{Decimal(settings['rates']['jpy']) * 9 / 10:.1f}" if shape.in_yen else "1"
        commission = _percent(goods, percent)
        parcel_fee = 0 if seller["founding"] else settings["parcel_fee"]
        return {
            "buyer": buyer,
            "seller": seller,
            "listing": listing,
            "unit_price": listing["price"],
            "quantity": _UNITS,
            "returned": 0,
            "tax": tax,
            "commission": commission,
            "shipping": listing["shipping"],
            "parcel_fee": parcel_fee,
            "service_fee": fee,
            "total": total,
            "earnings": goods - commission + listing["shipping"] - parcel_fee,
            "currency": "jpy" if shape.in_yen else self.company.currency,
            "rate": rate,
            "charged": _percent(total, rate) if shape.in_yen else total,
        }

    def _charge(self, name: str, sale: Fact) -> Fact:
        params = {"amount": sale["charged"], "currency": sale["currency"]}
        params["customer"] = sale["buyer"]["customer"]
        if name.startswith("fairground"):
            self.api.customers.update(params["customer"], {"source": "tok_visa"})
            charge = self.api.charges.create(params)
        else:
            if name.startswith("destination"):
                account = sale["seller"]["account"]
                params["transfer_data"] = {"destination": account, "amount": sale["earnings"]}
            params |= {"payment_method": "pm_card_bypassPending", "capture_method": "automatic"}
            params |= {"confirm": True, "off_session": True, "expand": ["latest_charge"]}
            charge = self.api.payment_intents.create(params).latest_charge
        transfer = charge.transfer if "transfer_data" in params else None
        return {"charge": charge.id, "payment_intent": charge.payment_intent, "transfer": transfer}

    def _sell(self, name: str, shape: Shape) -> None:
        people, now, imported = self.people, self.account.now, name.startswith("fairground")
        buyer = self.buyers[name] = people.buyer("GB" if imported else "US", imported)
        sale = self.orders[name] = self._price(name, shape, buyer)
        sale |= self._charge(name, sale) | {"paid_at": now, "shipped_at": now + DAY}
        sale["status"] = "delivered" if shape.is_delivered else "shipped"
        sale["delivered_at"] = now + 2 * DAY if shape.is_delivered else None
        order, parcel, line = self._write(name, sale)
        sale |= {"id": order["id"], "parcel": parcel["id"], "line": line["id"]}
        if imported:
            order |= {"source": "fairground", "currency": sale["currency"].upper()}
            order["country"] = fairground_country(buyer["country"])
            line["category"] = fairground_category(shape.category)
        self._enter(sale["seller"], "sale", parcel["id"], sale["earnings"])
        if sale["transfer"]:
            self._record_transfer(sale)
        elif not shape.is_delivered:
            sale["seller"]["balance"]["pending"] += sale["earnings"]
        else:
            self.later.append((parcel["release_at"], partial(self._release, sale, parcel)))
        if name == "part_returned":
            self.later.append((now + 3 * DAY, partial(self._return_one, sale, parcel, line)))

    def _write(self, name: str, sale: Fact) -> tuple[Fact, Fact, Fact]:
        def columns(names: str) -> Fact:
            return {each: sale[each] for each in names.split()}

        add, listing, hold_days = self.people.add, sale["listing"], self.settings["hold_days"]
        order = add(
            "orders",
            "ord",
            buyer_id=sale["buyer"]["id"],
            status="paid",
            flow="destination" if sale["transfer"] else "separate",
            country=sale["buyer"]["country"],
            card_amount=sale["total"],
            stripe_payment_intent_id=sale["payment_intent"],
            stripe_charge_id=sale["charge"],
            return_days=None if name == "long_window" else self.settings["return_days"],
            created_at=sale["paid_at"],
            **columns("service_fee total currency rate charged paid_at"),
        )
        parcel = add(
            "parcels",
            "par",
            order_id=order["id"],
            seller_id=sale["seller"]["id"],
            total=sale["total"] - sale["service_fee"],
            tracking=f"TRK{self.people.rng.randint(10**8, 10**9)}",
            hold_days=None if sale["seller"]["founding"] else hold_days,
            release_at=sale["delivered_at"] and sale["delivered_at"] + hold_days * DAY,
            **columns("status shipping parcel_fee earnings shipped_at delivered_at"),
        )
        line = add(
            "lines",
            "lin",
            parcel_id=parcel["id"],
            listing_id=listing["id"],
            title=listing["title"],
            category=listing["category"],
            commission=None if name == "no_commission" else sale["commission"],
            **columns("unit_price quantity tax"),
        )
        return order, parcel, line

    def _return_one(self, sale: Fact, parcel: Fact, line: Fact) -> None:
        add, now = self.people.add, self.account.now
        kept = _percent(sale["unit_price"], self.settings["restocking_percent"])
        tax, is_kept = sale["tax"] // _UNITS, "commission_is_kept" in self.company.rules
        commission = 0 if is_kept else sale["commission"] // _UNITS
        amount, given = sale["unit_price"] + tax - kept, sale["unit_price"] - commission - kept
        made = self.api.refunds.create({"charge": sale["charge"], "amount": amount})
        where = {"parcel_id": parcel["id"], "created_at": now}
        amounts = dict.fromkeys(("amount", "card_amount", "charged"), amount)
        terms = {"kind": "return", "status": "sent", "funded_by": "seller", "order_id": sale["id"]}
        refund = add("refunds", "ref", stripe_refund_id=made.id, **terms, **amounts, **where)["id"]
        answer = {"reason": "changed_mind", "status": "approved", "refund_id": refund}
        request = add("returns", "ret", **answer, **where)["id"]
        given_up = {"tax": tax, "commission": commission, "buyer_fees": 0}
        self.people.rows += [
            ("return_items", {"return_id": request, "line_id": line["id"], "quantity": 1}),
            ("corrections", {"order_id": sale["id"], "created_at": now, **given_up}),
        ]
        self._enter(sale["seller"], "giveback", parcel["id"], -given)
        parcel["earnings"] = sale["earnings"] = sale["earnings"] - given
        line["returned"] = sale["returned"] = 1
        sale |= {"refund": refund, "stripe_refund": made.id, "refunded": amount}

    def _release(self, sale: Fact, parcel: Fact) -> None:
        parcel["released_at"] = self.account.now
        params = {"amount": sale["earnings"], "currency": self.company.currency}
        params |= {"destination": sale["seller"]["account"], "transfer_group": sale["id"]}
        sale["transfer"] = self.api.transfers.create(params).id
        self._record_transfer(sale)

    def _record_transfer(self, sale: Fact) -> None:
        sale["seller"]["balance"]["available"] += sale["earnings"]
        self.people.add(
            "transfers",
            "trf",
            seller_id=sale["seller"]["id"],
            parcel_id=sale["parcel"],
            amount=sale["earnings"],
            description=f"Parcel {sale['parcel']}",
            stripe_transfer_id=sale["transfer"],
            created_at=self.account.now,
        )

    def _adjust(self) -> None:
        seller, note = self.sellers["in_debt"], "Stall at the winter fair"
        terms = {"seller_id": seller["id"], "amount": -self.debt, "created_at": self.account.now}
        adjustment = self.people.add("adjustments", "adj", note=note, staff_id="root", **terms)
        self._enter(seller, "adjustment", adjustment["id"], -self.debt)
        seller["balance"]["debt"] = self.debt

    def _pay_out(self) -> None:
        seller = self.sellers["paying_out"]
        amount = seller["balance"]["available"] // 2
        params = {"amount": amount, "currency": self.company.currency}
        made = self.api.payouts.create(params, {"stripe_account": seller["account"]})
        terms = {"seller_id": seller["id"], "amount": amount, "created_at": self.account.now}
        terms |= {"status": "sent", "scheduled": 1, "stripe_payout_id": made.id}
        payout = self.people.add("payouts", "pay", **terms)
        self._enter(seller, "payout", payout["id"], -amount)
        seller["balance"]["available"] -= amount
        seller["balance"]["paid_out"] = amount
        seller |= {"payout": payout["id"], "stripe_payout": made.id}

    def _enter(self, seller: Fact, kind: str, reference: str, amount: int) -> None:
        entry = {"seller_id": seller["id"], "kind": kind, "reference": reference, "amount": amount}
        self.people.rows.append(("entries", entry | {"created_at": self.account.now}))


def _percent(amount: int, percent: float | str) -> int:
    return floor(amount * Fraction(str(percent)) / 100 + Fraction(1, 2))
