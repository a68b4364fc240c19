"""The verbs of the marketplace's scenarios. Each takes the plainest path.

A plain listing's commission and service fee are whole cents, and within every cap and threshold.
A plain buyer pays no tax. So a scenario meets only the rules that it is about.
"""

from typing import Any

from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN
from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.expected import (
    Buyer,
    Listing,
    Order,
    Parcel,
    Person,
    Return,
    Seller,
    Shares,
)
from stripe_gym.envs.products.marketplace.scenarios.money import MoneyGrader
from stripe_gym.simulator.store import Json

Item = Listing | tuple[Listing, int]

DECLINED, CHALLENGED = "chargeCustomerFail", "authenticationRequired"  # Both can be saved.

_NAMES = ("Ines", "Tomas", "Mirela", "Kofi", "Yuna", "Anders", "Priya", "Odile", "Ravi", "Wren")
_CATEGORIES = ("art", "books", "clothing", "home")


def known_seller(fact: Json) -> Seller:
    return Seller(fact["token"], fact["id"], fact["email"], fact["account"])


class MarketGrader(MoneyGrader):
    _sellers_taken = 0

    def after_scenario(self) -> None:
        self._sellers_taken = 0
        super().after_scenario()

    def word(self) -> str:
        return "".join(self.rng.choices("BCDFGHJKMNPQRSTVWXZ", k=8))

    def identity(self) -> dict[str, str]:
        name = self.rng.choice(_NAMES)
        return {"email": f"{name}.{self.word()}@example.com".lower(), "name": name}

    def member(self, role: str) -> Person:
        body = {"name": self.rng.choice(_NAMES), "role": role}
        made = self.do(self.staff, "POST /api/staff/members", body)
        return Person(made["token"], made["id"])

    def applicant(self) -> Seller:
        body = self.identity()
        made = self.do(ANYONE, "POST /api/sellers", body)
        return Seller(made["token"], made["id"], body["email"])

    def seller(self) -> Seller:
        """An active one with nothing sold, who is paid out only when they ask. There are three."""
        self._sellers_taken += 1
        return known_seller(self.facts["sellers"][self._sellers_taken - 1])

    def new_seller(self) -> Seller:
        seller = self.applicant()
        seller.account = self.do(seller, "POST /api/seller/onboarding")["stripe_account"]
        self.verify(seller)
        self.settle()
        return seller

    def daily_seller(self) -> Seller:
        seller = self.seller()
        self.do(seller, "PUT /api/seller/payout-schedule", {"schedule": "daily"})
        return seller

    def buyer(self, country: str = "NZ", **fields: str) -> Buyer:
        body = self.identity() | {"country": country} | fields
        made = self.do(ANYONE, "POST /api/buyers", body)
        tax = self.settings["tax_percent"].get(country.upper(), 0)
        return Buyer(made["token"], made["id"], body["email"], tax)

    def save_card(self, buyer: Buyer, kind: str = "visa") -> str:
        buyer.card = self.new_card(kind)
        self.do(buyer, "POST /api/cards", {"payment_method": buyer.card})
        return buyer.card

    def item(self, seller: Seller | None = None, **fields: Any) -> Listing:
        """It is put up when it is first ordered, so its amounts can still be changed."""
        plain: dict[str, Any] = {
            "sku": self.word(),
            "category": self.rng.choice(_CATEGORIES),
            "price": 200 * self.rng.randint(25, 32),
            "shipping": self.rng.randint(300, 700),
            "stock": self.rng.randint(8, 15),
        }
        return Listing(seller or self.seller(), **plain | fields)

    def put_up(self, listing: Listing) -> Listing:
        if not listing.id:
            names = ("sku", "category", "price", "shipping", "stock")
            body = {name: getattr(listing, name) for name in names} | {"title": listing.sku}
            listing.id = self.do(listing.seller, "POST /api/seller/listings", body)["id"]
        return listing

    def listing(self, seller: Seller | None = None, **fields: Any) -> Listing:
        return self.put_up(self.item(seller, **fields))

    def draft(self, *items: Item, buyer: Buyer | None = None, currency: str = "") -> Order:
        """What the order should come to. Nothing is sent."""
        rate = self.settings["rates"].get(currency, "1")
        order = Order(self.company, buyer or self.buyer(), currency or self.company.currency, rate)
        for item in items or [self.item()]:
            order.add(*item if isinstance(item, tuple) else (item, 1))
        return order

    def in_yen(self, *items: Item, buyer: Buyer | None = None, credit: int = 0) -> Order:
        """A draft whose payment is the same however a conversion is rounded."""
        order = self.draft(*items, buyer=buyer, currency="jpy")
        order.credit = credit
        while not order.converts_alike(order.card_amount):
            order.parcel.listing.shipping += 1
        return order

    def basket(self, order: Order, **fields: Any) -> Json:
        """The body of a quote for it."""
        items = [
            {"listing": self.put_up(e.listing).id, "quantity": e.quantity} for e in order.lines
        ]
        is_foreign = order.currency != self.company.currency
        return {"items": items} | ({"currency": order.currency} if is_foreign else {}) | fields

    def checkout(self, order: Order, kind: str = "visa", **fields: Any) -> Json:
        """The body of an order, with a new card. Its payment is due if the card is good."""
        body = self.basket(order, payment_method=self.new_card(kind), **fields)
        if kind == "visa":
            self.due_charge(body["payment_method"], order.charged, order.currency)
        return body

    def quotes(self, order: Order, **fields: Any) -> Json:
        quote = self.do(order.buyer, "POST /api/quotes", self.basket(order, **fields))
        self.has("the quote", quote, total=order.total)
        return quote

    def adopt(self, order: Order, shown: Json, status: str = "paid") -> Order:
        self.has("the order", shown, status=status, total=order.total, charged=order.charged)
        return self.take_ids(order, shown)

    def take_ids(self, order: Order, shown: Json) -> Order:
        """Those of the order that the app has made."""
        order.id, order.payment, order.placed_at = shown["id"], shown["payment_intent"], self.now
        self.same("the number of parcels", len(shown["parcels"]), len(order.parcels))
        for parcel, its in zip(order.parcels, shown["parcels"], strict=True):
            parcel.id = its["id"]
            for line, its_line in zip(parcel.lines, its["lines"], strict=True):
                line.id = its_line["id"]
        return order

    def place(self, order: Order, **fields: Any) -> Order:
        body = self.checkout(order, **fields)
        self.adopt(order, self.do(order.buyer, "POST /api/orders", body))
        self.moved()
        return order

    def by_telephone(self, order: Order, **fields: Any) -> Order:
        order.has_service_fee = False
        card = order.buyer.card or self.save_card(order.buyer)
        self.due_charge(card, order.charged, order.currency)
        body = self.basket(order, buyer=order.buyer.id, card=card, **fields)
        self.adopt(order, self.do(self.staff, "POST /api/staff/orders", body))
        self.moved()
        return order

    def declined(self, order: Order, **fields: Any) -> None:
        body = self.checkout(order, DECLINED, **fields)
        self.refuses("card_declined", order.buyer, "POST /api/orders", body)

    def challenged(self, order: Order, **fields: Any) -> Order:
        """It waits for 3-D Secure."""
        body = self.checkout(order, CHALLENGED, **fields)
        return self.adopt(order, self.do(order.buyer, "POST /api/orders", body), "requires_action")

    def pass_challenge(self, order: Order) -> None:
        self.due_charge(order.payment, order.charged, order.currency)
        self.authenticate(order)

    def let_expire(self, order: Order) -> None:
        self.after(order.placed_at + self.settings["payment_minutes"] * 60)

    def sold(self, *items: Item, buyer: Buyer | None = None) -> Parcel:
        return self.place(self.draft(*items, buyer=buyer)).parcel

    def ship(self, parcel: Parcel) -> Parcel:
        parcel.tracking = self.word()
        route = f"POST /api/seller/parcels/{parcel.id}/ship"
        self.do(parcel.seller, route, {"tracking": parcel.tracking})
        parcel.shipped_at = self.now
        return parcel

    def deliver(self, parcel: Parcel) -> Parcel:
        if not parcel.shipped_at:
            self.ship(parcel)
        self.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/received")
        parcel.delivered_at = self.now
        return parcel

    def delivered(self, *items: Item, buyer: Buyer | None = None) -> Parcel:
        return self.deliver(self.sold(*items, buyer=buyer))

    def release_time(self, parcel: Parcel) -> int:
        return parcel.delivered_at + self.days("hold_days")

    def release(self, parcel: Parcel, kept_back: int = 0) -> Parcel:
        self.due_transfer(parcel.seller, parcel.earnings - kept_back)
        self.after(self.release_time(parcel))
        return parcel

    def cancel(self, parcel: Parcel) -> None:
        self.due_cancellation(parcel)
        self.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/cancel")

    def return_body(self, parcel: Parcel, *quantities: int, reason: str = "faulty") -> Json:
        pairs = zip(parcel.lines, quantities, strict=False)
        return {"reason": reason, "items": [{"line": e.id, "quantity": n} for e, n in pairs if n]}

    def ask_return(
        self, parcel: Parcel, *quantities: int, reason: str = "faulty", **fields: Any
    ) -> Return:
        body = self.return_body(parcel, *quantities, reason=reason) | fields
        made = self.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/returns", body)
        return Return(made["id"], parcel, quantities, reason)

    def due_units(self, parcel: Parcel, *quantities: int, reason: str = "faulty") -> Shares:
        shares = parcel.take_back(quantities, reason)
        self.due_refund(parcel.order, shares.refund)
        return shares

    def approve(self, asked: Return) -> Shares:
        shares = self.due_units(asked.parcel, *asked.quantities, reason=asked.reason)
        self.do(asked.parcel.seller, f"POST /api/seller/returns/{asked.id}/approve")
        self.moved()
        return shares

    def send_back(self, parcel: Parcel, *quantities: int, reason: str = "faulty") -> Shares:
        return self.approve(self.ask_return(parcel, *quantities, reason=reason))

    def goodwill(self, parcel: Parcel, amount: int, key: str = "") -> Json:
        """By the seller."""
        self.due_refund(parcel.order, amount)
        parcel.given_back += amount
        route = f"POST /api/seller/parcels/{parcel.id}/refunds"
        return self.do(parcel.seller, route, {"amount": amount}, key)

    def gesture(self, parcel: Parcel, amount: int, by: Person | None = None) -> Json:
        """A goodwill refund at the company's cost."""
        self.due_refund(parcel.order, amount)
        route = f"POST /api/staff/parcels/{parcel.id}/refunds"
        return self.do(by or self.staff, route, {"amount": amount, "funded_by": "company"})

    def adjust(self, seller: Seller, amount: int, key: str = "") -> Json:
        route = f"POST /api/staff/sellers/{seller.id}/adjustments"
        return self.do(self.staff, route, {"amount": amount, "note": "Agreed by telephone"}, key)

    def fund(self, seller: Seller, amount: int) -> Seller:
        self.due_transfer(seller, amount)
        self.adjust(seller, amount)
        self.moved()
        return seller

    def pay_out(self, seller: Seller, amount: int, key: str = "") -> Json:
        self.due_payout(seller, amount)
        return self.do(seller, "POST /api/seller/payouts", {"amount": amount}, key)

    def agree(self, seller: Seller, percent: float | None) -> None:
        self.do(self.staff, f"PATCH /api/staff/sellers/{seller.id}", {"agreed_percent": percent})
        seller.percent = percent

    def suspend(self, seller: Seller) -> None:
        self.do(self.staff, f"POST /api/staff/sellers/{seller.id}/suspend")

    def recall(self, listing: Listing) -> None:
        self.do(self.staff, f"POST /api/staff/listings/{listing.id}/recall")

    def jump(self, moment: int) -> None:
        """Nothing is delivered, and the worker does not run."""
        self.wait(max(moment - self.now, 0))

    def before(self, moment: int) -> None:
        self.jump(moment - MARGIN)
        self.settled()

    def after(self, moment: int) -> None:
        self.jump(moment + MARGIN)
        self.settled()
