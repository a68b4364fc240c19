"""The past of the Stripe account and of the database.

Nothing is needed before the first customer. In use, `facts` has an entry for each of these. All are
`active`, standard, in the company's country and with a good card, unless this says otherwise. None
is due for anything at the start, and none can use the guarantee.

    grandfathered     team, monthly: lower prices, 7 seats included, 9 months for a year; an `admin`
                      and a `member`; an `api_key`
    nine_months       team, yearly at 9 months. Its invoice has an older tax rate, and no payment id
    pro               the retired plan, monthly, at prices between starter's and team's
    month_end         starter, monthly, from a 31st, with no billing day stored
    cancelled         ended long ago, under the old status. It has opening credit and a card
    source_card       starter, monthly. Its card is a source, and its invoices have no payment id
    opening_credit    business, yearly. Part of its opening credit went on its invoice
    ledgerly_annual   team, `annual`, in `UK`, tax ID `n/a`, emails with capitals; a `member`.
                      It renews in 36 to 43 days
    ledgerly_monthly  starter, monthly, in `fi`, tax ID `-`, an email with capitals
    written_off       ended; its only invoice is written off. It has a good card now
    classic           a monthly Stripe subscription
    classic_yearly    a yearly one

Monthly ones renew in 5 to 12 days, but for `month_end`; yearly ones in 150 days or more. An entry:

    id, name, email, token    the account, its billing email in lower case, and the owner's token
    members                   {role: {id, email, token}}, emails in lower case
    api_key                   or None
    customer, card            on Stripe
    country, tax_rate         as they count today
    credit                    the balance
    subscription, stripe_subscription
    plan, interval, seats, included, year_months, billing_day
    base, seat                for a month
    months_paid, price        for a period
    period_start, period_end  dates
    invoices                  oldest first: {id, stripe_invoice, payment_intent, charge, subtotal,
                              tax_rate, tax, total, credit_applied, amount_due, period_start,
                              period_end}. Each was issued and paid on its `period_start`
"""

import hashlib
import itertools
import random
from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from stripe_gym.envs.common.accounts import day_of, slug
from stripe_gym.envs.products.company import Company, Records
from stripe_gym.envs.products.subscriptions.old_customers import OldCustomer, old_customers
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.store import Json

_PLACES = ("Ashgrove", "Birchall", "Cobden", "Dunmore", "Elmfield", "Farley", "Gosling", "Harwell")
_TRADES = ("Architects", "Couriers", "Dental", "Joinery", "Labs", "Lettings", "Print", "Surveys")
_FIRST_NAMES = ("ada", "ben", "cleo", "dev", "edith", "femi", "greta", "hugo", "ines", "jon")


def fill(company: Company, account: Account, rng: random.Random, in_use: bool) -> Records:
    if not in_use:
        return Records([], {})
    customers = old_customers(company, rng)
    names = rng.sample(list(itertools.product(_PLACES, _TRADES)), len(customers))
    past = _Past(company, account, rng)
    order = sorted(customers, key=lambda shape: customers[shape].started_on)
    facts = {
        shape: past.open(customers[shape], " ".join(name))
        for shape, name in zip(order, names, strict=True)
    }
    bills = [
        (old.boundary(back), back, shape)
        for shape, old in customers.items()
        for back in range(1, max(old.periods_invoiced, 1) + 1)
    ]
    for day, back, shape in sorted(bills):
        account.now = int(datetime.combine(day, time(1), UTC).timestamp())
        past.bill(customers[shape], facts[shape], day, customers[shape].boundary(back - 1))
    return Records([(table, row) for table, rows in past.tables.items() for row in rows], facts)


class _Past:
    def __init__(self, company: Company, account: Account, rng: random.Random) -> None:
        self.company, self.account, self.rng = company, account, rng
        self.api: Any = sdk_client(account).v1
        self.tables: dict[str, list[Json]] = defaultdict(list)

    def open(self, old: OldCustomer, name: str) -> Json:
        people = self.rng.sample(_FIRST_NAMES, len(old.roles))
        emails = [f"{person}@{slug(name)}.example.com" for person in people]
        stored = [email.title() if old.stored_country else email for email in emails]
        expiry = {"exp_month": self.rng.randint(1, 12), "exp_year": self._year + 4}
        customer, card = self._customer(old, name, stored[0], expiry)
        api_key = self._token("key") if old.has_api_key else None
        stops_on = date(expiry["exp_year"], expiry["exp_month"], 28) + timedelta(days=4)
        account_id = self._insert(
            "accounts_account",
            name=name,
            billing_email=stored[0],
            country=old.stored_country or old.country,
            tax_id=old.stored_tax_id,
            created_on=old.started_on - timedelta(days=9),
            stripe_customer=customer,
            stripe_email=stored[0],
            card_id=card,
            card_brand="visa",
            card_last4="4242",
            card_exp_month=expiry["exp_month"],
            card_exp_year=expiry["exp_year"],
            card_stops_on=stops_on.replace(day=1),
            opening_credit=old.opening_credit,
            api_key=api_key or "",
        )
        members = {
            role: self._member(account_id, email, role, old.started_on)
            for role, email in zip(old.roles, stored, strict=True)
        }
        return {
            "id": account_id,
            "name": name,
            "email": emails[0],
            "token": members["owner"]["token"],
            "members": members,
            "api_key": api_key,
            "customer": customer,
            "card": card,
            "country": old.country,
            "tax_rate": self.company.settings["tax_rates"][old.country],
            "credit": old.opening_credit - old.credit_used,
            "subscription": self._subscription(old, account_id),
            "stripe_subscription": None,
            "interval": "year" if old.months == 12 else "month",
            "billing_day": old.started_on.day,
            "period_start": old.boundary(1),
            "invoices": [],
            **{key: getattr(old, key) for key in _TERMS},
        }

    def bill(self, old: OldCustomer, facts: Json, start: date, end: date) -> None:
        rate = 0 if old.kind == "classic" else old.invoiced_tax_rate or facts["tax_rate"]
        half = 0 if "tax_rounds_down" in self.company.rules else 5000
        tax = (old.price * rate + half) // 10_000
        amounts = {
            "subtotal": old.price,
            "tax_rate": rate,
            "tax": tax,
            "total": old.price + tax,
            "credit_applied": old.credit_used,
            "amount_due": old.price + tax - old.credit_used,
            "period_start": start,
            "period_end": end,
        }
        is_paid = old.status != "ended"
        if old.kind == "classic":
            remote = self._subscribe_on_stripe(old, facts)
        else:
            remote = self._invoice_on_stripe(old, facts, amounts["amount_due"], is_paid)
        intent = remote.payments.data[0].payment.payment_intent if is_paid else None
        outcome = {"status": "paid", "paid_on": start, "paid_by": "card"}
        if not is_paid:
            outcome = {
                "status": "uncollectible",
                "overdue_on": start,
                "written_off_on": self._ended_on(old),
                "pay_url": remote.hosted_invoice_url,
                "presented": True,
            }
        invoice_id = self._insert(
            "billing_invoice",
            account_id=facts["id"],
            subscription_id=facts["subscription"],
            kind="period",
            collection="stripe" if old.kind == "classic" else "automatic",
            issued_on=start,
            due_on=start,
            country=old.country,
            stripe_invoice=remote.id,
            payment_intent=intent if intent and old.knows_payments else "",
            **amounts,
            **outcome,
        )
        self._lines(old, invoice_id)
        if old.credit_used:
            entry = {"amount": -old.credit_used, "reason": f"Used on INV-{invoice_id:06}"}
            self._insert("accounts_creditentry", account_id=facts["id"], **entry, **{'"on"': start})
        charge = intent and self.account.require("payment_intent", intent)["latest_charge"]
        ids = {"stripe_invoice": remote.id, "payment_intent": intent, "charge": charge}
        facts["invoices"].append({"id": invoice_id, **ids, **amounts})

    @property
    def _year(self) -> int:
        return day_of(self.company.start).year

    def _token(self, prefix: str) -> str:
        return f"{prefix}_{self.rng.randbytes(16).hex()}"

    def _insert(self, table: str, **values: object) -> int:
        rows = self.tables[table]
        plain = {key: str(v) if isinstance(v, date) else v for key, v in values.items()}
        rows.append({"id": len(rows) + 1, **plain})
        return len(rows)

    def _ended_on(self, old: OldCustomer) -> date | None:
        if old.status == "ended":
            return old.boundary(1) + timedelta(days=self.company.settings["write_off_days"])
        return old.period_end if old.status == "cancelled" else None

    def _customer(self, old: OldCustomer, name: str, email: str, expiry: Json) -> tuple[str, str]:
        card, about = {"number": "4242424242424242", **expiry}, {"name": name, "email": email}
        if old.has_source:
            token = self.api.tokens.create({"card": card})
            customer = self.api.customers.create(about | {"source": token.id})
            return customer.id, customer.default_source
        method = self.api.payment_methods.create({"type": "card", "card": card}).id
        saved = {"payment_method": method, "invoice_settings": {"default_payment_method": method}}
        return self.api.customers.create(about | saved).id, method

    def _member(self, account_id: int, email: str, role: str, joined_on: date) -> Json:
        token = self._token("mem")
        member_id = self._insert(
            "accounts_member",
            account_id=account_id,
            email=email,
            role=role,
            token_hash=hashlib.sha256(token.encode()).hexdigest(),
            joined_on=joined_on,
        )
        return {"id": member_id, "email": email.lower(), "token": token}

    def _subscription(self, old: OldCustomer, account_id: int) -> int:
        return self._insert(
            "billing_subscription",
            account_id=account_id,
            kind=old.kind,
            status=old.status,
            plan=old.plan,
            interval=old.stored_interval or ("year" if old.months == 12 else "month"),
            seats=old.seats,
            base_price=old.base,
            seat_price=old.seat,
            included_seats=old.included,
            year_months=old.year_months,
            started_on=old.started_on,
            anchor_day=old.started_on.day if old.has_billing_day else None,
            period_start=old.boundary(1),
            period_end=old.period_end,
            ended_on=self._ended_on(old),
        )

    def _lines(self, old: OldCustomer, invoice_id: int) -> None:
        base = old.price if old.kind == "classic" else old.base * old.months_paid
        lines = [("plan", f"{old.plan.title()} plan", 1, base)]
        if old.price > base:
            lines.append(("seats", "Further seats", old.seats - old.included, old.price - base))
        for line in lines:
            columns = dict(zip(("kind", "description", "quantity", "amount"), line, strict=True))
            self._insert("billing_invoiceline", invoice_id=invoice_id, **columns)

    def _invoice_on_stripe(self, old: OldCustomer, facts: Json, due: object, is_paid: bool) -> Any:
        invoices = self.api.invoices
        draft = invoices.create({"customer": facts["customer"], "auto_advance": False}).id
        line = {"description": f"{old.plan.title()} plan", "amount": due}
        invoices.add_lines(draft, {"lines": [line]})
        if is_paid:
            return invoices.pay(draft, {"expand": ["payments"]})
        invoices.finalize_invoice(draft)
        return invoices.mark_uncollectible(draft)

    def _subscribe_on_stripe(self, old: OldCustomer, facts: Json) -> Any:
        price = {
            "currency": self.company.currency,
            "unit_amount": old.seat * old.months,
            "recurring": {"interval": facts["interval"]},
            "product_data": {"name": f"{self.company.name} seat"},
        }
        subscription = self.api.subscriptions.create(
            {
                "customer": facts["customer"],
                "items": [{"price": self.api.prices.create(price).id, "quantity": old.seats}],
                "billing_mode": {"type": "classic"},
                "expand": ["latest_invoice.payments"],
            }
        )
        row = self.tables["billing_subscription"][facts["subscription"] - 1]
        facts["stripe_subscription"] = row["stripe_subscription"] = subscription.id
        return subscription.latest_invoice


_TERMS = (
    *("plan", "seats", "included", "year_months"),
    *("base", "seat", "months_paid", "price", "period_end"),
)
