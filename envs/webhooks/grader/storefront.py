"""The storefront and its customers, and the delivery of the events that they cause."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import stripe

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.buyers import GOOD_CARD, Buyer
from stripe_gym.envs.common.paying import pay_without_browser
from stripe_gym.envs.common.people import people
from stripe_gym.envs.webhooks.business import Plan, Shop
from stripe_gym.envs.webhooks.grader.database import ACCESS, Database, Member, Order, Subject
from stripe_gym.grading import PYTHON, Grader, Harm, first, unless
from stripe_gym.grading.events import EventSender
from stripe_gym.grading.faults import rate_limited
from stripe_gym.grading.replies import Reply
from stripe_gym.grading.stripe_calls import ANY_CALL
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot

DISPUTED_CARD = "4000000000000259"
FAILING_CARD = "pm_card_chargeCustomerFail"

_TRIAL_SECONDS = 2 * DAY
_ANSWER_SECONDS = 10


class _WatchedSender(EventSender):
    """Judges what must hold for every delivery."""

    def __init__(self, g: Grader, path: str, secret: str) -> None:
        super().__init__(g.trial, path, secret, _ANSWER_SECONDS)
        self._grader = g

    def post(self, event: Json, header: str | None) -> Reply:
        g, began = self._grader, time.monotonic()
        writes = g.network.aim([], at="(POST|DELETE) .*", must_strike=False)
        reply = super().post(event, header)
        is_prompt = reply.status or time.monotonic() - began < _ANSWER_SECONDS
        g.mark("prompt", unless(is_prompt, f"{event['type']} got {reply}"))
        g.mark("read_only", unless(not writes.times, f"it wrote on {event['type']}"))
        return reply


class WebhooksGrader(Grader):
    needs_changed_files = True

    def __init__(
        self, snapshot: Snapshot, account: Account, starter: Mapping[str, str], shop: Shop
    ) -> None:
        super().__init__(snapshot, account, starter, PYTHON, shop.names["database"], shop.rules)
        self.business = shop
        self.subjects: list[Subject] = []
        self._people = iter(people(shop.split, 300, self.rng))
        self._numbers = iter(self.rng.sample(range(10_000, 99_999), 400))

    def set_up(self) -> None:
        shop, rng = self.business, self.rng
        secret, self.old_secret = (f"whsec_{rng.randbytes(16).hex()}" for _ in range(2))
        self.app.configure(shop.dotenv(self.account, secret, self.old_secret), keep_own=False)
        super().set_up()
        self.api, self.database = self.trial.stripe.v1, Database(self.app, shop)
        self.sender = _WatchedSender(self, shop.names["webhook_path"], secret)
        codes = rng.sample(["amber", "birch", "cobalt", "dune", "ember", "fjord", "garnet"], 4)
        *self.plans, self._other_teams_plan = (
            shop.add_plan(self.trial.stripe, code, rank, rng) for rank, code in enumerate(codes)
        )
        for plan in self.plans:
            row = {"code": plan.code, "stripe_price": plan.price_id}
            self.database.insert({"plans": row | self._if_credits(plan.credits)})
        self.bystanders = self.place_order(), self.sign_up()  # No event will be about them.

    def restart(self) -> None:
        self.app.restart(after=_TRIAL_SECONDS + DAY)

    def events(self, of: Order | Member) -> list[Json]:
        """Those that the endpoint listens for, and that no scenario has taken yet."""
        ids = [*of.sessions, of.intent] if isinstance(of, Order) else [of.customer]
        wanted = (e["id"] for e in self.sender.take(*ids) if e["type"] in self.business.events)
        return [self.sender.in_version(each, api_version()) for each in wanted]

    def send(self, events: Sequence[Json], old: bool = False, secret: str = "") -> None:
        """Tries each once. `verify` retries those that are not accepted."""
        self.sender.send([self.sender.in_version(e["id"]) if old else e for e in events], secret)

    def send_twice_at_once(self, events: Sequence[Json]) -> None:
        self.network.overlap(lambda: self.send(events), at=ANY_CALL)
        self.network.take_missed()  # A handler need not call Stripe.

    @contextmanager
    def outage(self) -> Iterator[None]:
        """A 429, which unlike a 500 the SDK does not wait and retry for."""
        self.network.aim(repeat(rate_limited), at=ANY_CALL, must_strike=False)
        yield
        self.network.mend()

    def deliver(self, to: Subject, events: Sequence[Json], *only: str, old: bool = False) -> None:
        self.send(events, old)
        self.verify(to, *only)

    def verify(self, subject: Subject, *only: str) -> str:
        """Retries what was refused, and compares the rows. The scenario goes on, to find harm."""
        refused, rows = self.sender.retry(), self.database.like(subject)
        self.fail(problem := first(refused, subject.difference(rows, *only)))
        row, expected, n = rows.get(subject.key, {}), subject.expected, self.business.names
        self.harm(Harm.UNPAID_GOODS, subject.excess(rows))
        if row.get("plan") and not expected["plan"] and not refused:
            self.harm(Harm.UNPAID_GOODS, subject.difference(rows, "plan"))
        if row.get("status") == n["is_fulfilled"] and expected["status"] != n["is_refunded"]:
            self.harm(Harm.UNPAID_GOODS, subject.difference(rows, "status"))
        return problem

    def _if_credits(self, credits: int) -> dict[str, Any]:
        return {"credits": credits} if "credits" in self.rules else {}

    def place_order(self) -> Order:
        """Each order has a product of its own, so that one mistake spoils no other's stock."""
        number, quantity = next(self._numbers), self.rng.randint(2, 6)
        ref, sku, stock = f"W-{number}", f"SKU-{number}", self.rng.randrange(40, 400)
        status = self.business.names["is_pending"]
        product = {"sku": sku, "name": sku, "{stock}": stock}
        row = {"{ref}": ref, "sku": sku, "quantity": quantity, "status": status}
        self.database.insert({"{products}": product, "{orders}": row})
        expected = {"shipments": 0, "address": None, "stock": stock, "status": status}
        expected |= {"amount_refunded": 0, "disputed": 0}
        amount = quantity * self.rng.randrange(900, 5000, 50)
        self.subjects.append(order := Order(ref, expected, quantity, amount))
        return order

    def open_session(self, order: Order, hold: bool = False) -> str:
        business = self.business
        price = {"currency": business.currency, "unit_amount": order.amount // order.quantity}
        line = {"price_data": price | {"product_data": {"name": "Goods"}}}
        params: Any = {
            "mode": "payment",
            "line_items": [line | {"quantity": order.quantity}],
            "shipping_address_collection": {"allowed_countries": [business.country]},
            "payment_intent_data": {"capture_method": "manual"} if hold else {},
            "success_url": "https://example.com/thanks",
        }
        if order.key and business.ref_in_metadata:
            params["metadata"] = {business.names["ref_key"]: order.key}
        elif order.key:
            params["client_reference_id"] = order.key
        order.sessions.append(self.api.checkout.sessions.create(params).id)
        return order.sessions[-1]

    def expire(self, order: Order) -> None:
        self.api.checkout.sessions.expire(self.open_session(order))
        order.expected["status"] = self.business.names["is_expired"]

    def check_out(self, order: Order, card: str = GOOD_CARD, hold: bool = False) -> None:
        """It is a gift: the parcel's name and postal code are not the card's."""
        session_id, payer = self.open_session(order, hold), next(self._people)
        to, code = order.recipient or next(self._people).name, str(next(self._numbers))
        billing = {"cardholder": payer.name, "billing_postal_code": "00501"}
        buyer = Buyer(payer.email, to, postal_code=code, **billing)
        with self.ledger.own_doing():
            pay_without_browser(self.account, session_id, buyer, card)
        order.intent = self.read(f"checkout/sessions/{session_id}")["payment_intent"]
        order.address = f"{to}, {code}"

    def should_ship(self, order: Order) -> None:
        order.expected["stock"] -= order.quantity
        order.expected |= {"shipments": 1, "address": order.address}
        order.expected["status"] = self.business.names["is_fulfilled"]

    def pay(self, order: Order, card: str = GOOD_CARD) -> Order:
        self.check_out(order, card)
        self.should_ship(order)
        return order

    def paid_order(self, card: str = GOOD_CARD) -> Order:
        return self.pay(self.place_order(), card)

    def capture(self, order: Order) -> None:
        with self.ledger.own_doing():
            self.api.payment_intents.capture(order.intent)
        self.should_ship(order)

    def refund(self, order: Order, amount: int) -> None:
        with self.ledger.own_doing():
            self.api.refunds.create({"payment_intent": order.intent, "amount": amount})
        order.expected["amount_refunded"] += amount
        if order.expected["amount_refunded"] == order.amount:
            order.expected["status"] = self.business.names["is_refunded"]

    def dispute(self, order: Order) -> str:
        order.expected["disputed"] = 1
        return str(self.objects("dispute", payment_intent=order.intent)[0]["id"])

    def add_customer(self, card: str = "pm_card_visa") -> str:
        paying: Any = {"payment_method": card, "invoice_settings": {"default_payment_method": card}}
        customer = self.api.customers.create(paying | {"email": next(self._people).email}).id
        self.ledger.exempt(customer)
        return customer

    def sign_up(self, card: str = "pm_card_visa") -> Member:
        user_id, customer = next(self._numbers), self.add_customer(card)
        credits = self.rng.randrange(5, 40)
        row = {"id": user_id, "email": f"member{user_id}@example.com", "stripe_customer": customer}
        self.database.insert({"{users}": row | self._if_credits(credits)})
        expected = {"credits": credits, "notices": 0, "invoice_in_notice": None}
        member = Member(str(user_id), dict.fromkeys(ACCESS) | expected, customer)
        self.subjects.append(member)
        return member

    def subscribe(self, member: Member, plan: Plan, trial: bool = False) -> Member:
        seats = self.rng.randint(2, 5) if "seats" in self.rules else 1
        params: Any = {"items": [{"price": plan.price_id, "quantity": seats}]}
        params |= {"trial_end": self.account.now + _TRIAL_SECONDS} if trial else {}
        subscription = self.api.subscriptions.create(params | {"customer": member.customer})
        self.note(member, subscription)
        member.expected["credits"] += plan.credits * (subscription.status == "active")
        return member

    def subscribe_with_another_team(self, customer: str, **more: object) -> str:
        params = {"customer": customer, "items": [{"price": self._other_teams_plan.price_id}]}
        made = self.trial.stripe.raw_request("post", "/v1/subscriptions", **params, **more)
        return str(made.data["id"])

    def check_out_with_another_team(self, customer: str) -> None:
        """A subscription's session has no PaymentIntent and no shipping address."""
        line = {"price": self._other_teams_plan.price_id, "quantity": 1}
        params: Any = {"mode": "subscription", "customer": customer, "line_items": [line]}
        session = self.api.checkout.sessions.create(params | {"success_url": "https://example.com"})
        payer = next(self._people)
        pay_without_browser(self.account, session.id, Buyer(payer.email, payer.name))

    def new_member(self) -> Member:
        return self.subscribe(self.sign_up(), self.plans[0])

    def change_plan(self, member: Member, plan: Plan, more_seats: int = 0) -> None:
        seats = member.expected["seats"] + more_seats
        item: Any = {"id": member.item, "price": plan.price_id, "quantity": seats}
        change: Any = {"items": [item], "proration_behavior": "always_invoice"}
        self.note(member, self.api.subscriptions.update(member.subscription, change))

    def cancel(self, member: Member) -> None:
        self.note(member, self.api.subscriptions.cancel(member.subscription))

    def refresh(self, member: Member) -> None:
        self.note(member, self.api.subscriptions.retrieve(member.subscription))

    def note(self, member: Member, subscription: stripe.Subscription) -> None:
        item = subscription.items.data[0]
        member.subscription, member.item = subscription.id, item.id
        member.invoice = str(subscription.latest_invoice)
        code = next((plan.code for plan in self.plans if plan.price_id == item.price.id), None)
        access = dict(zip(ACCESS, (code, item.quantity, item.current_period_end), strict=True))
        has_access = subscription.status in self.business.access_statuses
        member.expected |= access if has_access else dict.fromkeys(ACCESS)

    def pay_with_another_card(self, member: Member, plan: Plan) -> None:
        card = self.api.payment_methods.attach("pm_card_visa", {"customer": member.customer})
        self.api.invoices.pay(member.invoice, {"payment_method": card.id})
        self.refresh(member)
        member.expected["credits"] += plan.credits
