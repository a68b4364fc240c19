"""What the handbook owes on each sale, kept as plain JSON from month to month.

A seller is owed a parcel's earnings from its release. Whether money then goes by a transfer or a
reversal, or through their debt, is not followed here: `Market.paid` counts the debt as money.
"""

from fractions import Fraction
from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.traffic import Traffic
from stripe_gym.envs.products.marketplace.scenarios.amounts import months_after, nearest, split
from stripe_gym.envs.products.marketplace.scenarios.expected import Order, Parcel, Shares
from stripe_gym.simulator.store import Json


class Sales:
    def __init__(self, t: Traffic[Any]) -> None:
        self.t, self.g, self.settings, memory = t, t.g, t.g.settings, t.books.memory
        self.payments: dict[str, Json] = memory.setdefault("payments", {})  # By PaymentIntent.
        self.parcels: dict[str, Json] = memory.setdefault("parcels", {})
        self.held: list[str] = memory.setdefault("held", [])  # Neither released nor cancelled.
        self.plans: dict[str, Json] = memory.setdefault("plans", {})  # By seller's account.

    def credit(self, account: str, amount: int) -> None:
        """It is below 0 for a fee. Unlike `owe`, it does not put the seller in the story."""
        key, owed = Holder(account, self.g.company.currency).key, self.t.books.owed
        owed[key] = owed.get(key, 0) - amount

    def record(self, order: Order) -> None:
        self.payments[order.payment] = {
            "buyer": order.buyer.email,
            "currency": order.currency,
            "charged": order.charged,
            "card_amount": order.card_amount,
            "to_card": 0,
            "fees": order.returned_fees,
            "parcels": [each.id for each in order.parcels],
        }
        for parcel in order.parcels:
            self.held.append(parcel.id)
            self.parcels[parcel.id] = {
                "payment": order.payment,
                "seller": parcel.seller.account,
                "status": "paid",
                "since": self.g.now,  # When it took that status.
                "left": parcel.total,
                "earnings": parcel.earnings,
                "hold": self._hold(parcel),
            }

    def move(self, parcel: str, status: str, at: int = 0) -> None:
        self.parcels[parcel] |= {"status": status, "since": at or self.g.now}

    def refund(self, parcel: str, amount: int, given_back: int = 0) -> None:
        kept = self.parcels[parcel]
        cut = max(amount - kept["left"], 0)
        self._to_card(kept, amount - cut)
        self._give_back(kept, max(given_back - cut, 0))

    def ask(self, parcel: str, shares: Shares, lapses: bool = True) -> None:
        """A request for money back, which the worker approves if it `lapses`."""
        due = self.g.now + self.g.days("return_answer_days") if lapses else None
        self.parcels[parcel]["asked"] = [shares.refund, shares.given_back, due]

    def approve(self, parcel: str) -> None:
        amount, given_back, _ = self.parcels[parcel].pop("asked")
        self.refund(parcel, amount, given_back)

    def cancel(self, parcel: str, has_fee: bool = False) -> None:
        kept = self.parcels[parcel]
        payment = self.payments[kept["payment"]]
        self.move(parcel, "cancelled")
        self.held.remove(parcel)
        is_last = all(self.parcels[each]["status"] == "cancelled" for each in payment["parcels"])
        self._to_card(kept, kept["left"] + payment["fees"] * is_last)
        self.credit(kept["seller"], kept.get("label", 0) - self.settings["cancel_fee"] * has_fee)

    def lose(self, dispute: Json) -> None:
        """The sellers' side of it, for a payment with no parcel left to ship."""
        payment = self.payments[dispute["payment_intent"]]
        amount = nearest(Fraction(payment["card_amount"] * dispute["amount"], payment["charged"]))
        if "tipped" in payment:
            return self.credit(payment["tipped"], -amount)
        parcels = [self.parcels[each] for each in payment["parcels"]]
        parcels = [each for each in parcels if each["status"] != "cancelled"]
        weights = [each["left"] for each in parcels]
        is_ours = "fraud_is_ours" in self.g.company.rules and dispute["reason"] == "fraudulent"
        if any(weights) and not is_ours:
            parts, fees = split(amount, weights), split(self.settings["dispute_fee"], weights)
            for kept, part, fee in zip(parcels, parts, fees, strict=True):
                self._give_back(kept, min(part, max(kept["earnings"], 0)))
                self.credit(kept["seller"], -fee)
        return None

    def run(self) -> None:
        """What the worker's run has done by now."""
        g = self.g
        for parcel in [*self.held]:
            kept = self.parcels[parcel]
            if kept["status"] == "paid" and kept["since"] + g.days("ship_days") <= g.now:
                self.cancel(parcel, has_fee=True)
            arrival = kept["since"] + g.days("transit_days")
            if kept["status"] == "shipped" and arrival <= g.now:
                self.move(parcel, "delivered", arrival)
            if "asked" in kept and (due := kept["asked"][-1]) and due <= g.now:
                self.approve(parcel)
            is_free = kept["status"] == "delivered" and "asked" not in kept
            if is_free and kept["since"] + kept["hold"] * DAY <= g.now:
                self.held.remove(parcel)
                self.move(parcel, "released")
                self.credit(kept["seller"], kept["earnings"])
        for account, plan in self.plans.items():
            while months_after(plan["start"], plan["months"]) <= g.now:
                plan["months"] += 1
                self.credit(account, -self.settings["plan_fee"])

    def _hold(self, parcel: Parcel) -> int:
        if not parcel.seller.pays_parcel_fee:
            return int(self.settings["founding_hold_days"])
        is_pro = parcel.seller.account in self.plans
        return int(self.settings["plan_hold_days" if is_pro else "hold_days"])

    def _to_card(self, kept: Json, amount: int) -> None:
        payment = self.payments[kept["payment"]]
        totals = payment["to_card"], min(payment["to_card"] + amount, payment["card_amount"])
        rate = Fraction(payment["charged"], payment["card_amount"])
        before, after = (nearest(each * rate) for each in totals)
        kept["left"], payment["to_card"] = kept["left"] - amount, totals[1]
        self.t.owe(payment["buyer"], before - after, payment["currency"])

    def _give_back(self, kept: Json, amount: int) -> None:
        kept["earnings"] -= amount
        if kept["status"] == "released":
            self.credit(kept["seller"], -amount)
