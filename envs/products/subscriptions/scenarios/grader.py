"""What customers, staff and banks do in the scenarios. These verbs take only the plainest path."""

from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from stripe_gym.envs.common.people import people
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Amounts, Bill, Terms, days
from stripe_gym.envs.products.subscriptions.scenarios.answers import same, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Client, Customer
from stripe_gym.grading import expect, unless
from stripe_gym.grading.ledger import Debt
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot

T = TypeVar("T")

UNTAXED = "US"


class SubscriptionsGrader(Client):
    def __init__(self, installation: Installation, snapshot: Snapshot) -> None:
        super().__init__(installation, snapshot)
        self._debts: list[Debt] = []

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self.company)

    def after_scenario(self) -> None:
        debts, self._debts = self._debts, []
        self.fail(self.ledger.unpaid(*debts))

    def pick(self, options: Iterable[T]) -> T:
        return self.rng.choice(list(options))

    def new_email(self) -> str:
        person = people(self.company.split, 1, self.rng)[0]
        return person.email.replace("@", f".{self.rng.randrange(10**6)}@")

    def owe(self, c: Customer, amount: int, leeway: int = 0) -> None:
        """It must have moved by the scenario's end."""
        self._debts.append(self.ledger.owe(c.email, amount, leeway=leeway))

    def owe_bill(self, c: Customer, subtotal: int, discount: int = 0, credit: int = 0) -> Bill:
        bill = self.amounts.bill(subtotal, c.rate, discount, credit)
        self.owe(c, bill.amount_due)
        return bill

    def owe_rise(self, c: Customer, rise: int, period: int = 0, share: int = 100) -> None:
        """Either form of the policies on proration will do: other scenarios judge those."""
        start, end = c.renewal(period), c.renewal(period + 1)
        daily = rise * share / 100 * (1 + c.rate / 10_000) / (end - start).days
        self.owe(c, round(daily * ((end - self.today).days - 0.5)), round(daily / 2) + 3)

    def owe_refund(self, charge: str, amount: int) -> None:
        self._debts.append(self.ledger.owe(charge, amount, "refund"))

    def all_paid(self) -> None:
        expect(self.ledger.unpaid(*self._debts))

    def sign_up(self, country: str = UNTAXED, card: bool = True, **more: Any) -> Customer:
        email = self.new_email()
        name = f"{email.split('.')[1].title()} Works {self.rng.randrange(1000)}"
        body = {"name": name, "email": email, "country": country} | more
        made = self.do("", "POST /api/signup", body, 201)
        c = Customer(made["account"]["id"], made["token"], email, body["name"])
        c.rate = self.amounts.rate(country)
        if card:
            self.save_card(c)
        return c

    def save_card(self, c: Customer, kind: str = "visa") -> None:
        c.card = self.new_card(kind)
        self.do(c, "PUT /api/card", {"payment_method": c.card})

    def order(
        self, c: Customer, plan: str = "team", seats: int = 0, interval: str = "month"
    ) -> Json:
        """The body that starts a subscription today."""
        c.terms, c.anchor = self.amounts.terms(plan, seats, interval), self.today
        return {"plan": plan, "interval": interval, "seats": c.terms.seats}

    def start(self, c: Customer, body: Json, discount: int = 0, credit: int = 0) -> Customer:
        bill = self.owe_bill(c, c.terms.price, discount, credit)
        c.invoice = self.do(c, "POST /api/subscription", body, 201)["invoice"]
        shows("the first invoice", c.invoice, **bill._asdict(), status="paid")
        return c

    def subscriber(
        self,
        plan: str = "team",
        seats: int = 0,
        interval: str = "month",
        country: str = UNTAXED,
        credit: int = 0,
    ) -> Customer:
        c = self.sign_up(country)
        if credit:
            self.give_credit(c, credit)
        return self.start(c, self.order(c, plan, seats, interval), credit=credit)

    def on_trial(self, plan: str = "team", card: bool = True, **more: Any) -> Customer:
        c = self.sign_up(card=card)
        self.do(c, "POST /api/subscription", self.order(c, plan) | {"trial": True} | more, 201)
        c.anchor += days(self.settings["trial_days"])
        return c

    def renew(
        self, c: Customer, number: int = 1, *, extra: int = 0, discount: int = 0, credit: int = 0
    ) -> Json:
        """Runs the billing on that renewal's day. It must bill `c.terms`, and `extra`."""
        bill = self.owe_bill(c, c.terms.price + extra, discount, credit)
        self.run_on(c.renewal(number))
        period = {"period_start": c.renewal(number), "period_end": c.renewal(number + 1)}
        return self.last_invoice(c, **bill._asdict(), **period, status="paid")

    def change(self, c: Customer, route: str, body: Json, new: Terms) -> Json:
        """Buys more in the first paid period. Returns the invoice."""
        self.owe_rise(c, new.price - c.terms.price)
        done = self.do(c, route, body)
        c.terms = new
        shows("the subscription", done["subscription"], price=new.price, seats=new.seats)
        shows("the change's invoice", done["invoice"], kind="change", status="paid")
        invoice: Json = done["invoice"]
        return invoice

    def add_seats(self, c: Customer, count: int) -> Json:
        new = c.terms.plus_seats(count)
        return self.change(c, "POST /api/subscription/seats", {"seats": new.seats}, new)

    def add_member(self, c: Customer, role: str = "member") -> Json:
        return self.do(c, "POST /api/members", {"email": self.new_email(), "role": role}, 201)

    def decline(self, c: Customer, reason: str | None = "generic_decline") -> None:
        self.outside(outside.decline_card, c.card, reason)

    def fall_behind(self, c: Customer, late: int = 0) -> Json:
        """Its first renewal is declined. Returns that invoice."""
        self.decline(c)
        self.run_on(c.renewal() + days(late))
        return self.last_invoice(c, status="open")

    def pay(self, c: Customer, invoice: Json) -> None:
        self.decline(c, None)
        self.owe(c, invoice["amount_due"])
        shows("the invoice", self.do(c, f"POST /api/invoices/{invoice['id']}/pay"), status="paid")

    def pay_on_stripe(self, c: Customer, invoice: Json) -> None:
        self.decline(c, None)
        with self.ledger.own_doing():
            self.trial.stripe.v1.invoices.pay(invoice["stripe_invoice"], {"payment_method": c.card})

    def act_on(self, invoice: Json, action: str) -> Json:
        return self.staff(f"POST /staff/api/invoices/{invoice['id']}/{action}")

    def terminate(self, c: Customer, refund: bool = False) -> None:
        self.staff(f"POST {c.path}/terminate", {"refund": refund})

    def give_credit(self, c: Customer, amount: int) -> None:
        self.staff(f"POST {c.path}/credit", {"amount": amount, "reason": "Goodwill"}, 201)

    def credit_note(self, invoice: Json, amount: int, to: str = "original", key: str = "") -> Json:
        return self.staff(notes_route(invoice), note(amount, to), 201, key)

    def refund(self, c: Customer, invoice: Json, amount: int) -> Json:
        """A credit note for an invoice that the customer's last charge paid."""
        self.owe_refund(self.last_charge(c), amount)
        return self.credit_note(invoice, amount)

    def refund_in_dashboard(self, charge: str, amount: int) -> Json:
        with self.ledger.own_doing():
            return self.outside(outside.refund_in_dashboard, charge, amount)

    def fail_refund(self, charge: str) -> None:
        """The bank turns down the charge's last refund, which must not be sent again."""
        self.all_paid()
        refunds = self.objects("refund", charge=charge)
        expect(unless(refunds, "Stripe has no refund"))
        paid = [each for each in self._debts if each.kind == "refund"]
        self._debts = [each for each in self._debts if each not in paid]
        self.ledger.forgive(*paid)
        self.outside(outside.fail_refund, refunds[0]["id"])

    def stripe_customer(self, c: Customer) -> str:
        found = self.objects("customer", email=c.email)
        same("the number of Stripe customers with the account's email", len(found), 1)
        return str(found[0]["id"])

    def last_charge(self, c: Customer) -> str:
        found = self.objects("charge", customer=self.stripe_customer(c), status="succeeded")
        expect(unless(found, "Stripe has no payment of the customer's"))
        return str(found[0]["id"])

    def failed_attempts(self, c: Customer, wanted: int) -> None:
        found = self.objects("charge", customer=self.stripe_customer(c), status="failed")
        same(f"the number of declined charges by {self.today}", len(found), wanted)

    def on_stripe(self, invoice: Json, status: str) -> None:
        found = self.objects("invoice", id=invoice["stripe_invoice"])
        shows("Stripe's invoice", found[0] if found else None, status=status)

    def nothing_to_pay(self, c: Customer) -> None:
        found = self.objects("invoice", customer=self.stripe_customer(c))
        payable = [each for each in found if each["status"] in ("open", "uncollectible")]
        same("the number of invoices that can be paid on Stripe", len(payable), 0)

    def support(self) -> str:
        body = {"name": "Support desk", "role": "support"}
        return str(self.staff("POST /staff/api/staff", body, 201)["token"])

    def next_date(self, month: int, day: int) -> date:
        this_year = date(self.today.year, month, day)
        return this_year if this_year > self.today else date(self.today.year + 1, month, day)


def notes_route(invoice: Json) -> str:
    return f"POST /staff/api/invoices/{invoice['id']}/credit-notes"


def note(amount: int, to: str = "original") -> Json:
    return {"amount": amount, "reason": "As agreed", "to": to}
