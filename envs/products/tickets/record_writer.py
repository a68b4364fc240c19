"""Writes the ticket seller's old buyers, orders and payments, as rows and at Stripe."""

import calendar
import hashlib
import random
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.people import people
from stripe_gym.envs.products.company import Company
from stripe_gym.simulator import Account, sdk_client

Fact = dict[str, Any]

_OLD_BOOKING_FEE, _OLD_ORDER_FEE = 175, 95


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class RecordWriter:
    def __init__(self, company: Company, account: Account, rng: random.Random) -> None:
        self.company, self.rng, self.opened = company, rng, account.now
        self.api = sdk_client(account).v1
        self.rows: list[tuple[str, dict[str, object]]] = []
        self._account = account
        self._people = people(company.split, 15, rng)
        self._counts: Counter[str] = Counter()

    @property
    def now(self) -> int:
        return self._account.now

    def go_back(self, days: int) -> None:
        """Moves time on, to so many days before the start."""
        self._account.now = self.company.start - days * DAY

    def next_month(self) -> int:
        at = datetime.fromtimestamp(self.now, UTC)
        year, month = at.year + at.month // 12, at.month % 12 + 1
        day = min(at.day, calendar.monthrange(year, month)[1])
        return int(at.replace(year=year, month=month, day=day).timestamp())

    def secret(self, prefix: str) -> str:
        return f"{prefix}_{self.rng.getrandbits(128):032x}"

    def digits(self, count: int) -> str:
        return str(self.rng.randrange(10 ** (count - 1), 10**count))

    def add(self, table: str, **values: object) -> int:
        self._counts[table] += 1
        self.rows.append((table, {"id": self._counts[table], **values}))
        return self._counts[table]

    def buyer(self, card: str = "", as_typed: bool = False, **columns: object) -> Fact:
        """`card` saves one: as a Stripe Card (`source`), or as a PaymentMethod (`method`)."""
        person = self._people.pop()
        # Scenarios draw their own buyers from the same names.
        email = person.email.replace("@", f"{self.digits(2)}@")
        customer = self.api.customers.create({"email": email, "name": person.name}).id
        fact: Fact = {"email": email, "name": person.name, "customer": customer}
        if card == "source":
            saved = self.api.customers.payment_sources.create(customer, {"source": "tok_visa"})
            fact["card"] = saved.id
        elif card:
            fact["card"] = self.api.payment_methods.attach(
                "pm_card_visa", {"customer": customer}
            ).id
        if card:
            columns |= {"card_id": fact["card"], "card_brand": "visa", "card_last4": "4242"}
        fact["id"] = self.add(
            "buyers",
            email=email.title() if as_typed else email,
            name=person.name,
            stripe_customer=customer,
            created_at=self.now,
            **columns,
        )
        fact["token"] = self.secret("buyer")
        session = {"token_hash": digest(fact["token"]), "buyer_id": fact["id"]}
        self.rows.append(("sessions", session | {"created_at": self.now}))
        return fact

    def order(
        self,
        buyer: Fact,
        event: Fact,
        count: int,
        return_fee: int | None,
        channel: str = "web",
        reference: str | None = None,
        first_system: bool = False,
        plan_fee: int = 0,
    ) -> Fact:
        price, is_web = event["stalls_price"], channel == "web"
        rate = 0 if channel == "import" else self.company.settings["default_tax_bps"]
        fee = _OLD_BOOKING_FEE * is_web
        taxed = price + fee * ("fee_is_taxed" in self.company.rules)
        amounts = {"price": price, "fee": fee, "tax": (taxed * rate + 5000) // 10_000}
        each, order_fee = sum(amounts.values()), _OLD_ORDER_FEE * is_web
        total = each * count + order_fee + plan_fee
        order = self.add(
            "orders",
            buyer_id=buyer["id"],
            event_id=event["id"],
            channel=channel,
            status="paying" if plan_fee else "paid",
            order_fee=order_fee,
            total=total,
            return_fee=return_fee,
            reference=reference,
            created_at=self.now,
        )
        is_old = first_system or channel == "partner"
        tickets = []
        for _ in range(count):
            code = "".join(self.rng.choices("23456789ABCDEFGHJKMNPQRSTUVWXYZ", k=12))
            code = f"{code[:4]}-{self.digits(6)}" if is_old else code
            ticket = self.add(
                "tickets",
                order_id=order,
                tier_id=event["stalls"],
                status="issued" if is_old else "reserved" if plan_fee else "valid",
                holder_id=None if is_old else buyer["id"],
                code=code,
                refundable=int(channel != "import"),
                **amounts,
            )
            tickets.append({"id": ticket, "code": code, "total": each, **amounts})
        fact = {"id": order, "event": event["id"], "total": total, "tickets": tickets}
        return fact | {"paid": 0, "payment": None}

    def pay(
        self, buyer: Fact, order: Fact | None, amount: int, as_charge: bool = False, card: str = ""
    ) -> int:
        """With no order, it is for a membership. Returns the id of the row."""
        common: Any = {
            "amount": amount,
            "currency": self.company.currency,
            "customer": buyer["customer"],
        }
        columns: dict[str, object]
        if as_charge:
            self.api.customers.payment_sources.create(buyer["customer"], {"source": "tok_visa"})
            at_stripe = self.api.charges.create(common).id
            columns = {"charge_id": at_stripe}
        else:
            token, purpose = self.secret("pay"), "order" if order else "membership"
            intent = self.api.payment_intents.create(
                common
                | {
                    "payment_method": card or "pm_card_visa",
                    "allowed_payment_method_types": ["card"],
                    "confirm": True,
                    "metadata": {"payment": token, "purpose": purpose},
                }
            )
            at_stripe = intent.id
            columns = {
                "token": token,
                "purpose": purpose,
                "intent_id": intent.id,
                "charge_id": intent.latest_charge,
                "event_id": order and order["event"],
                "sends": 1,
            }
        if order:
            order |= {"paid": amount, "payment": at_stripe}
        return self.add(
            "payments",
            buyer_id=buyer["id"],
            order_id=order and order["id"],
            method="card",
            amount=amount,
            status="succeeded",
            created_at=self.now,
            paid_at=self.now,
            **columns,
        )
