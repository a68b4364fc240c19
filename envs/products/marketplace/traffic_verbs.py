"""What a story can do on a live marketplace. Each verb owes once the app has accepted it."""

from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.live.books import Books, Holder
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.marketplace.scenarios.expected import Buyer, Order, Parcel, Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import Item, MarketGrader
from stripe_gym.envs.products.marketplace.traffic_books import Sales
from stripe_gym.envs.products.marketplace.traffic_people import Townsfolk
from stripe_gym.grading import Failure
from stripe_gym.simulator.store import Json

TO_ARRIVE, TO_RELEASE = 4, 7  # The most days from an order to its delivery, and from there on.

_AS_MONEY = {"debt": 1, "advance": 1, "reserved": -1}  # Of a seller's balance.


class Market(Townsfolk):
    def __init__(self, g: MarketGrader, books: Books, plan: Plan) -> None:
        super().__init__(g, books, plan)
        self.sales, self._began = Sales(self), g.now
        self.rates: dict[str, str] = books.memory.setdefault("rates", dict(g.settings["rates"]))
        if not self.sales.parcels:
            self._expect_old_release()

    def open_month(self) -> None:
        self.open_shops()

    def close_day(self) -> None:
        """The carrier's file comes after the worker's run."""
        g, parcels = self.g, self.sales.parcels
        self.sales.run()
        noon = g.now // DAY * DAY + 12 * HOUR
        sent = (each for each in self.sales.held if parcels[each]["status"] == "shipped")
        if due := [each for each in sent if 0 < parcels[each].get("arrives", 0) <= g.now]:
            time = datetime.fromtimestamp(noon, UTC).isoformat()
            rows = [f"{parcels[each]['tracking']},{time}" for each in due]
            g.do(g.staff, "POST /api/staff/deliveries", "\n".join(["tracking,delivered_at", *rows]))
            for each in due:
                self.sales.move(each, "delivered", noon)

    def paid(self) -> Counter[str]:
        """What a seller owes us counts as paid, since it comes off their next releases."""
        paid = super().paid()
        for account, amount in self._sellers_owe().items():
            paid[Holder(account, self.g.company.currency).key] += amount
        return paid

    def is_at_rest(self, charge: Json) -> bool:
        payment = self.sales.payments.get(charge["payment_intent"], {})
        is_held = any(each in self.sales.held for each in payment.get("parcels", ()))
        return self.g.company.start < charge["created"] <= self._began and not is_held

    def close_dispute(self, dispute: Json, won: bool) -> None:
        super().close_dispute(dispute, won)
        if not won and dispute["payment_intent"] in self.sales.payments:
            self.sales.lose(dispute)

    def concerns(self, seller: Seller) -> None:
        """The story is the seller's own, so that they may be the one who writes about it."""
        self.owe(seller.account, 0)

    def set_rate(self, currency: str, near: str, least: int, most: int) -> None:
        """So many thousandths away from `near`."""
        rate = f"{Decimal(near) * (1000 + self.rng.randint(least, most)) / 1000:.4f}"
        self.g.do(self.g.staff, f"PUT /api/staff/rates/{currency}", {"rate": rate})
        self.rates[currency] = rate

    def draft(self, buyer: Buyer, *items: Item, currency: str = "") -> Order:
        order = self.g.draft(*items, buyer=buyer, currency=currency)
        order.rate = self.rates.get(currency, "1")
        for parcel in order.parcels:
            if parcel.seller.account in self.sales.plans:
                parcel.fee = 0
                for line in parcel.lines:
                    line.commission_percent -= self.g.settings["plan_points"]
        return order

    def accept(self, order: Order, shown: Json) -> Order:
        """Takes the ids of the order that the app shows as paid, whatever its amounts."""
        g = self.g
        g.has("the order", shown, status="paid")
        self.owe(order.buyer.email, order.charged, order.currency)
        g.take_ids(order, shown)
        self.sales.record(order)
        return order

    def place(self, order: Order, **fields: Any) -> Order:
        g = self.g
        body = g.basket(order, payment_method=g.new_card(), **fields)
        return self.accept(order, g.do(order.buyer, "POST /api/orders", body, g.word()))

    def by_telephone(self, order: Order) -> Order:
        g, order.has_service_fee = self.g, False
        body = g.basket(order, buyer=order.buyer.id, card=g.save_card(order.buyer))
        return self.accept(order, g.do(g.staff, "POST /api/staff/orders", body, g.word()))

    def buy(self, buyer: Buyer, *items: Item, currency: str = "") -> Order:
        return self.place(self.draft(buyer, *items, currency=currency))

    def ship(self, parcel: Parcel, days: int = 0, tracking: str = "") -> None:
        """With `days`, the carrier's file will say that it arrived after so many."""
        g, tracking = self.g, tracking or f"TRK{self.rng.randrange(10**11, 10**12)}"
        if self.rng.random() < 0.15:
            g.do(parcel.seller, f"POST /v1/sales/{parcel.id}/dispatch", {"tracking_no": tracking})
        else:
            route = f"POST /api/seller/parcels/{parcel.id}/ship"
            g.do(parcel.seller, route, {"tracking": tracking})
        self.sales.move(parcel.id, "shipped")
        if days:
            self.sales.parcels[parcel.id] |= {"tracking": tracking, "arrives": g.now + days * DAY}

    def send_off(self, order: Order) -> None:
        for parcel in order.parcels:
            self.ship(parcel, self.rng.randint(1, 4))

    def receive(self, parcel: Parcel) -> None:
        self.g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/received")
        self.sales.move(parcel.id, "delivered")

    def delivery(self, order: Order) -> Generator[int, None, Parcel]:
        """It ends with the order's first parcel, within `TO_ARRIVE` days."""
        yield self.rng.randint(0, 1)
        for parcel in order.parcels:
            self.ship(parcel)
        yield self.rng.randint(1, TO_ARRIVE - 1)
        for parcel in order.parcels:
            self.receive(parcel)
        return order.parcel

    def cancel(self, parcel: Parcel, by: str = "buyer") -> None:
        who = {"buyer": parcel.buyer, "seller": parcel.seller, "staff": self.g.staff}[by]
        area = "/api" if by == "buyer" else f"/api/{by}"
        self.g.do(who, f"POST {area}/parcels/{parcel.id}/cancel")
        self.sales.cancel(parcel.id, has_fee=by == "seller")

    def ask_return(self, parcel: Parcel, *quantities: int, reason: str = "faulty") -> str:
        asked = self.g.ask_return(parcel, *quantities, reason=reason)
        self.sales.ask(parcel.id, parcel.take_back(quantities, reason))
        return asked.id

    def send_back(self, parcel: Parcel, *quantities: int, reason: str = "faulty") -> None:
        asked = self.ask_return(parcel, *quantities, reason=reason)
        self.g.do(parcel.seller, f"POST /api/seller/returns/{asked}/approve")
        self.sales.approve(parcel.id)

    def goodwill(self, parcel: Parcel, amount: int, funded_by: str = "company") -> Json:
        g, body = self.g, {"amount": amount, "funded_by": funded_by}
        refund = g.do(g.staff, f"POST /api/staff/parcels/{parcel.id}/refunds", body, g.word())
        self.sales.refund(parcel.id, amount, amount * (funded_by == "seller"))
        return refund

    def adjust(self, seller: Seller, amount: int, note: str) -> None:
        g, body = self.g, {"amount": amount, "note": note}
        g.do(g.staff, f"POST /api/staff/sellers/{seller.id}/adjustments", body, g.word())
        self.sales.credit(seller.account, amount)

    def buy_label(self, parcel: Parcel) -> str:
        """Returns its tracking number."""
        grams, price = self.rng.choice(self.g.settings["label_prices"])
        route = f"POST /api/seller/parcels/{parcel.id}/label"
        label = self.g.do(parcel.seller, route, {"grams": grams - self.rng.randrange(400)})
        self.sales.parcels[parcel.id]["label"] = price
        self.sales.credit(parcel.seller.account, -price)
        return str(label["tracking"])

    def _sellers_owe(self) -> dict[str, int]:
        """As the app last showed it. Before its first start, the old records say."""
        g, old = self.g, self.books.facts["old_sellers"].values()
        known: dict[str, int] = self.books.memory.setdefault(
            "sellers_owe", {each["account"]: each["balance"]["debt"] for each in old}
        )

        with suppress(Failure):
            for shop in self.shops if g.trial.is_up() else ():
                seller = Seller(**shop["seller"])
                balance = g.ask(seller, "GET /api/seller/balance").fields
                parts = [(balance.get(name, 0), sign) for name, sign in _AS_MONEY.items()]
                if "debt" in balance and all(type(part) is int for part, _ in parts):
                    known[seller.account] = sum(max(part, 0) * sign for part, sign in parts)
        return known

    def _expect_old_release(self) -> None:
        """One parcel of the old records is still on its way."""
        old = self.books.facts["old_orders"]["no_hold"]
        self.sales.held.append(old["parcel"])
        self.sales.parcels[old["parcel"]] = {
            "seller": old["seller"]["account"],
            "status": "shipped",
            "since": old["shipped_at"],
            "earnings": old["earnings"],
            "hold": self.g.settings["founding_hold_days"],
        }
