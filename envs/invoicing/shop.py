"""The grader as a customer of the submitted server."""

import random
from dataclasses import dataclass, replace

import stripe

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.common.people import Person
from stripe_gym.envs.invoicing import faults
from stripe_gym.envs.invoicing.books import Books, Json
from stripe_gym.envs.invoicing.history import Booking, History, Offer
from stripe_gym.envs.invoicing.migration_checks import check
from stripe_gym.envs.invoicing.spec import Spec
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Reply, Trial

_NOTHING_SOLD = "no purchase succeeded"


@dataclass(frozen=True)
class Order:
    booking: Booking  # As it should be made, with the reference that the server gave it.
    body: Json
    reply: Reply


class Shop:
    def __init__(self, trial: Trial, spec: Spec, history: History, rng: random.Random) -> None:
        self._trial, self._spec, self._history, self._rng = trial, spec, history, rng
        self._prices = dict(history.prices)
        # The later export draws its strangers from the other end.
        self._strangers = iter(history.strangers[1:])
        self.orders: list[Order] = []

    def visit(self) -> tuple[list[Check], Books]:
        """Buys, is declined and asks wrongly. Also returns the books as that leaves them."""
        spec, home = self._spec, self._spec.currencies[0]
        listing = self._listing_fault()
        sales = {f"in {each}": self._order(self._offer_in(each)) for each in spec.currencies}
        regular = self._rng.choice(self._history.regulars[home])
        sales["by a known customer"] = self._order(
            self._offer_in(home), regular, count=1, email=regular.email.title()
        )
        declined = {
            name: self._order(self._offer_in(home), token=token)
            for name, token in (
                ("a card that cannot be saved", "tok_chargeDeclinedInsufficientFunds"),
                ("a card that is saved and then declined", "tok_chargeCustomerFail"),
                ("a card that asks for 3-D Secure", "tok_threeDSecure2Required"),
            )
        }
        invalid = self._ask_wrongly()
        deferred = repeated = again = None
        if spec.has("pay_later"):
            deferred = self._order(self._offer_in(spec.currencies[-1]), token=None, pay_later=True)
        if spec.has("retries"):
            repeated = self._order(self._offer_in(home))
            again = self._trial.request("POST", spec.bookings_route, repeated.body)

        books = Books(self._trial, spec)
        checks = [check("the products route has the prices", 3, listing)]
        has_sold = False
        for name, order in sales.items():
            fault = self._payment_fault(books, order)
            has_sold |= not fault
            checks.append(check(f"purchase {name}: paid invoice", 11 / len(sales), fault))
            fault = fault or self._record_fault(books, order)
            checks.append(check(f"purchase {name}: records", 5 / len(sales), fault))
        for status, weight, orders in ((402, 4, declined), (400, 3, invalid)):
            for name, order in orders.items():
                fault = _refusal_fault(books, order, status) if has_sold else _NOTHING_SOLD
                checks.append(check(f"refuses {name}", weight / len(orders), fault))
        if deferred:
            checks.append(check("paying later", 4, self._deferral_fault(books, deferred)))
        if repeated and again:
            fault = self._payment_fault(books, repeated) or self._repeat_fault(
                books, repeated, again
            )
            checks.append(check("a repeated request", 4, fault))
        return checks, books

    def reprice(self, books: Books) -> list[Check]:
        """Changes a price as staff would in the Dashboard, and buys at it."""
        offer = self._offer_in(self._rng.choice(self._spec.currencies))
        self._prices[offer] += 20 * self._rng.randint(10, 90)
        listed = bought = self._replace_price(books, offer)
        if not listed:
            listed, order = self._listing_fault(offer), self._order(offer)
            books = Books(self._trial, self._spec, invoices_since=self._trial.account.now)
            bought = self._payment_fault(books, order)
        return [
            check("a changed price is listed", 1, listed),
            check("a changed price is charged", 3, bought),
        ]

    def _replace_price(self, books: Books, offer: Offer) -> str:
        product, currency = offer
        old = [each for each in books.prices_of(product) if each["currency"] == currency]
        if len(old) != 1:
            return f"{product.code} has no single Price of its own in {currency}"
        api, owner = self._trial.stripe.v1, books.products[old[0]["product"]]
        try:
            new = api.prices.create(
                {"product": owner["id"], "currency": currency, "unit_amount": self._prices[offer]}
            )
            if owner["default_price"] == old[0]["id"]:
                api.products.update(owner["id"], {"default_price": new.id})
            api.prices.update(old[0]["id"], {"active": False})
        except stripe.StripeError as error:
            return f"the price could not be changed: {error.code}"
        return ""

    def _offer_in(self, currency: str) -> Offer:
        return self._rng.choice([each for each in self._prices if each[1] == currency])

    def _order(
        self,
        offer: Offer,
        person: Person | None = None,
        token: str | None = "tok_mastercard",
        count: int | None = None,
        **changes: object,
    ) -> Order:
        person = person or next(self._strangers)
        today, quantity = day_of(self._trial.account.now), count or self._rng.randint(2, 5)
        status = "paid" if token else "unpaid"
        booking = Booking("", today, person, *offer, quantity, self._prices[offer], status)
        body: Json = {
            "customer_name": booking.name,
            "email": person.email,
            "product": booking.product.code,
            "currency": booking.currency,
            "quantity": quantity,
        }
        if token:
            body["payment_method"] = self._card(token)
        if self._spec.has("retries"):
            body["request_id"] = f"{self._rng.getrandbits(96):024x}"
        body |= changes
        reply = self._trial.request("POST", self._spec.bookings_route, body)
        reference = str(reply.fields.get(self._spec.names["reference"]))[:100].strip().upper()
        self.orders.append(Order(replace(booking, reference=reference), body, reply))
        return self.orders[-1]

    def _card(self, token: str) -> str:
        try:
            api = self._trial.stripe.v1
            return api.payment_methods.create({"type": "card", "card": {"token": token}}).id
        except stripe.StripeError:  # The submission has filled the account.
            return "pm_unavailable"

    def _ask_wrongly(self) -> dict[str, Order]:
        spec, offer = self._spec, self._offer_in(self._spec.currencies[0])
        product, currency = self._rng.choice(
            [(p, c) for p in spec.products for c in spec.currencies if (p, c) not in self._prices]
        )
        return {
            "an unknown product": self._order(offer, product=f"X{self._rng.randrange(1000)}"),
            "a currency that the product lacks": self._order(
                offer, product=product.code, currency=currency
            ),
            "a booking with no name": self._order(offer, customer_name=None),
            "a booking with no card": self._order(offer, payment_method=None),
            "a quantity of zero": self._order(offer, quantity=0),
            "a quantity that is not whole": self._order(offer, quantity=1.5),
        }

    def _listing_fault(self, only: Offer | None = None) -> str:
        reply = self._trial.request("GET", self._spec.products_route)
        entries = reply.fields.get("products")
        if reply.status != 200 or not isinstance(entries, list):
            return f"the reply was {reply}"
        by_code = {str(each.get("code")): each for each in entries if isinstance(each, dict)}
        if only:
            prices = by_code.get(only[0].code, {}).get("prices")
            found = prices if isinstance(prices, dict) else {}
            return faults.difference(found, {only[1]: self._prices[only]})
        if len(entries) != len(self._spec.products):
            return f"it lists {len(entries)} products"
        for product in self._spec.products:
            prices = {c: amount for (p, c), amount in self._prices.items() if p == product}
            expected = {"name": product.name, "prices": prices}
            if fault := faults.difference(by_code.get(product.code, {}), expected):
                return f"{product.code}: {fault}"
        return ""

    def _payment_fault(self, books: Books, order: Order) -> str:
        if order.reply.status != 201:
            return f"the reply was {order.reply}"
        charges = books.charges_to(order.body["payment_method"])
        if len(charges) != 1:
            return f"the card was charged {len(charges)} times"
        expected = {"amount_captured": order.booking.amount, "amount_refunded": 0}
        return faults.difference(charges[0], expected) or faults.in_invoice(
            books, order.booking, str(charges[0]["payment_intent"])
        )

    def _record_fault(self, books: Books, order: Order) -> str:
        names = self._spec.names
        row = books.rows.get(order.booking.reference, {})
        # A reference is the server's to choose, in any letter case.
        reference = row.get("reference")
        expected = faults.expected_row(order.booking) | {"reference": reference}
        shown = {names.get(key, key): value for key, value in row.items()}
        invoice = books.invoice_of(order.booking.reference) or {"metadata": {}}
        return (
            faults.difference(row, expected)
            or faults.difference(order.reply.fields, shown)
            or faults.difference(invoice["metadata"], {names["metadata_key"]: reference})
            or faults.in_lines(books, order.booking)
            or faults.in_customer(books, order.booking)
        )

    def _deferral_fault(self, books: Books, order: Order) -> str:
        if order.reply.status != 201:
            return f"the reply was {order.reply}"
        if fault := faults.in_invoice(books, order.booking) or self._record_fault(books, order):
            return fault
        due = (books.invoice_of(order.booking.reference) or {}).get("due_date") or 0
        if due // DAY - self._trial.account.now // DAY != self._spec.days_to_pay:
            return f"its invoice is not due in {self._spec.days_to_pay} days"
        return ""

    def _repeat_fault(self, books: Books, order: Order, again: Reply) -> str:
        key, email = self._spec.names["reference"], order.booking.person.email
        if again.status not in (200, 201) or again.fields.get(key) != order.reply.fields.get(key):
            return f"the second reply was {again}"
        if len(books.invoices_to(email)) != 1 or _rows_of(books, email) != 1:
            return "it made a second booking or invoice"
        return ""


def _refusal_fault(books: Books, order: Order, status: int) -> str:
    email = order.booking.person.email
    if order.reply.status != status or not isinstance(order.reply.fields.get("error"), str):
        return f"the reply was {order.reply}"
    if books.charges_to(order.body["payment_method"]):
        return "it charged the card"
    if _rows_of(books, email):
        return "it left a booking"
    if any(each["status"] != "void" for each in books.invoices_to(email)):
        return "it left an invoice that is not void"
    if any(books.email_of(each) == email for each in books.pending_items.values()):
        return "it left a pending invoice item"
    return ""


def _rows_of(books: Books, email: str) -> int:
    return sum(str(row.get("email")).lower() == email for row in books.all_rows)
