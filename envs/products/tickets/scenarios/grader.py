"""The ticket seller's verbs. Each takes the plainest path: no tax, no discount, a good card."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.common.buyers import CHALLENGED_CARD, GOOD_CARD
from stripe_gym.envs.products.grader import ProductGrader
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill, Tariff
from stripe_gym.grading import expect
from stripe_gym.grading.faults import rate_limited
from stripe_gym.simulator.payments import complete_challenge, outside
from stripe_gym.simulator.store import Json

MINUTE = 60

_FIRST_NAMES = ("Ines", "Tobiah", "Marit", "Osric", "Yuna", "Calloway", "Priya", "Wendel")
_LAST_NAMES = ("Quillfeather", "Ashgrove", "Dunmarrow", "Pellwick", "Varnholt", "Oakhollow")
_TIERS = ("Stalls", "Circle", "Boxes", "Gallery")


def items(*seats: Tier) -> list[Json]:
    return [{"tier": tier.id, "quantity": count} for tier, count in Counter(seats).items()]


class TicketGrader(ProductGrader):
    """Where a verb takes `seats`, a tier is named once for each ticket."""

    @cached_property
    def tariff(self) -> Tariff:
        return Tariff(self.company)

    @cached_property
    def manager(self) -> Caller:
        return Caller(self, self.staff_token)

    @cached_property
    def public(self) -> Caller:
        return Caller(self)

    @property
    def now(self) -> int:
        return self.account.now

    def jump(self, moment: int) -> None:
        """Moves time on, and does not run the worker."""
        self.wait(max(moment - self.now, 0))

    def word(self) -> str:
        return f"k{self.rng.randrange(16**8):08x}"

    def price(self, fits: Callable[[int], object] | None = None) -> int:
        """A round one, of which no rate leaves a fraction; or else an uneven one that `fits`."""
        start = self.rng.randrange(4000, 8001, 400)
        return next(filter(fits, itertools.count(start + 1))) if fits else start

    def high_price(self) -> int:
        """Its booking fee is at the cap with or without discounts, which leave no fraction."""
        return self.rng.choice((60_000, 70_000))

    def make_card(self, number: str = GOOD_CARD) -> str:
        return self.outside(banks.new_card, number)

    def buyer(self, name: str = "") -> Caller:
        name = name or f"{self.rng.choice(_FIRST_NAMES)} {self.rng.choice(_LAST_NAMES)}"
        email = f"{self.word()}@example.com"
        made = self.public.do("/api/buyers", email=email, name=name)
        return Caller(self, made["token"], made["id"], email, name)

    def save_card(self, buyer: Caller, number: str = GOOD_CARD) -> str:
        buyer.do("PUT /api/me/card", payment_method=(card := self.make_card(number)))
        return card

    def employee(self, role: str) -> Caller:
        made = self.manager.do("/api/staff/users", name=self.rng.choice(_FIRST_NAMES), role=role)
        return Caller(self, made["token"], made["id"])

    def partner(self, commission_bps: int = 500) -> Caller:
        terms = {"name": f"Hotel {self.word()}", "commission_bps": commission_bps}
        made = self.manager.do("/api/staff/partners", **terms)
        return Caller(self, made["key"], made["id"])

    def block(self, buyer: Caller) -> None:
        self.manager.do(f"/api/staff/buyers/{buyer.id}/block")

    def tiers(self, *prices: int, starts_in: int = 30 * DAY, **fields: Any) -> list[Tier]:
        """A new event's. `fields` are its own, or those of each tier."""
        own = ("capacity", "house_seats", "refundable")
        each = {"capacity": 20} | {name: fields.pop(name) for name in own if name in fields}
        tiers = [each | {"name": n, "price": p} for n, p in zip(_TIERS, prices, strict=False)]
        event = {"title": f"Recital {self.word()}", "venue": "The Long Room", "tax_bps": 0}
        event |= {"starts_at": self.now + starts_in, "tiers": tiers, **fields}
        made = self.manager.do("/api/staff/events", **event)
        about = made["id"], made["starts_at"], fields.get("tax_bps", 0)
        return [
            Tier(tier["id"], name, price, *about)
            for tier, name, price in zip(made["tiers"], _TIERS, prices, strict=False)
        ]

    def tier(self, price: int | None = None, **fields: Any) -> Tier:
        return self.tiers(self.price() if price is None else price, **fields)[0]

    def change(self, tier: Tier, **fields: Any) -> None:
        self.manager.do(f"PATCH /api/staff/tiers/{tier.id}", **fields)

    def reschedule(self, tier: Tier, starts_at: int) -> None:
        self.manager.do(f"{tier.staff_event}/reschedule", starts_at=starts_at)

    def bill(self, *seats: Tier, channel: str = "web", **terms: Any) -> Bill:
        return self.tariff.bill([each.price for each in seats], channel, seats[0].tax_bps, **terms)

    def hold(self, buyer: Caller, *seats: Tier) -> int:
        return int(buyer.do("/api/holds", items=items(*seats))["id"])

    def order(
        self, buyer: Caller, hold: int, bill: Bill, due: int | None = None, **fields: Any
    ) -> Sale:
        """`due` is what Stripe is to take now, if that is not the total."""
        due = bill.total if due is None else due
        with self.charging(buyer, due):
            body = {"hold": hold, "payment_method": self.make_card()} | fields
            order = buyer.do("/api/orders", **body)
        check("the order", order, total=bill.total)
        return Sale(buyer, order, bill, self.last_charge(buyer) if due else "")

    def buy(self, buyer: Caller, *seats: Tier, bill: Bill | None = None, **fields: Any) -> Sale:
        return self.order(buyer, self.hold(buyer, *seats), bill or self.bill(*seats), **fields)

    def counter(self, buyer: Caller, *seats: Tier, tender: str = "cash", **fields: Any) -> Json:
        """The body of a sale at the box office."""
        body = {"reference": self.word(), "email": buyer.email, "items": items(*seats)}
        card = {"payment_method": self.make_card()} if tender == "card" else {}
        return body | {"tender": tender} | card | fields

    def sell(self, buyer: Caller, *seats: Tier, bill: Bill | None = None, **fields: Any) -> Sale:
        """At the box office, for cash unless `tender` says otherwise."""
        bill = bill or self.bill(*seats, channel="box_office")
        due = bill.total * (fields.get("tender") == "card")
        with self.charging(buyer, due):
            order = self.manager.do("/api/staff/sales", **self.counter(buyer, *seats, **fields))
        check("the sale", order, total=bill.total, status="paid")
        return Sale(buyer, order, bill, self.last_charge(buyer) if due else "")

    def booking(self, guest: Caller, tier: Tier, qty: int = 1, **fields: Any) -> Json:
        """The body of a partner's booking."""
        body = {"ref": self.word(), "tier": tier.id, "qty": qty, "email": guest.email}
        return body | {"card": self.make_card()} | fields

    def import_for(self, buyer: Caller, tier: Tier, quantity: int = 1) -> Sale:
        row = f"{self.word()},{buyer.email},{buyer.name},{tier.name},{quantity},30.00"
        text = f"ref,email,name,tier,quantity,price\n{row}\n"
        self.manager.do(f"{tier.staff_event}/imports", csv=text)
        bill = self.tariff.bill([3000] * quantity, "import")
        return Sale(buyer, buyer.rows("/api/orders")[-1], bill, "")

    def challenged(
        self, buyer: Caller, *seats: Tier, bill: Bill | None = None, **fields: Any
    ) -> Sale:
        """A web order that waits for 3-D Secure. Its `charge` is the PaymentIntent."""
        body = {"hold": self.hold(buyer, *seats), "payment_method": self.make_card(CHALLENGED_CARD)}
        order = buyer.do("/api/orders", **body, **fields)
        check("an order that needs 3-D Secure", order, status="pending")
        intent = str(order["client_secret"]).partition("_secret_")[0]
        return Sale(buyer, order | {"hold": body["hold"]}, bill or self.bill(*seats), intent)

    def answer_challenge(self, sale: Sale, passed: bool = True, due: int | None = None) -> None:
        with self.charging(sale.buyer, (sale.total if due is None else due) * passed):
            self.outside(complete_challenge, sale.charge, passed=passed)

    def last_charge(self, buyer: Caller) -> str:
        return str(self.ledger.of(buyer.email)[-1].object["id"])

    @contextmanager
    def charging(self, buyer: Caller, *amounts: int) -> Iterator[None]:
        debts = [self.ledger.owe(buyer.email, amount) for amount in amounts]
        yield
        expect(self.ledger.unpaid(*debts))

    @contextmanager
    def refunding(self, *refunds: tuple[str, int]) -> Iterator[None]:
        """Each is a charge, or "" for any, and an amount. The worker runs at the end."""
        debts = [self.ledger.owe(charge, amount, "refund") for charge, amount in refunds]
        yield
        self.work()
        expect(self.ledger.unpaid(*debts))

    @contextmanager
    def answer_lost(self) -> Iterator[None]:
        """The next call that moves money takes effect, and nothing more gets through."""
        self.network.aim([self.network.blackout])
        yield
        self.network.mend()

    @contextmanager
    def stripe_unavailable(self) -> Iterator[None]:
        self.network.aim(itertools.repeat(rate_limited))
        yield
        self.network.mend()

    def take_back(self, sale: Sale, *positions: int) -> None:
        """A manager's return of these of its tickets."""
        amount = sum(sale.bill.tickets[each].total for each in positions)
        with self.refunding((sale.charge, amount * bool(sale.charge))):
            tickets = [sale.tickets[each] for each in positions]
            self.manager.do(f"{sale.staff_path}/returns", tickets=tickets)

    def goodwill(self, sale: Sale, amount: int, reference: str = "") -> Json:
        with self.refunding((sale.charge, amount * bool(sale.charge))):
            body = {"amount": amount, "reference": reference or self.word()}
            return self.manager.do(f"{sale.staff_path}/refunds", **body)

    def refund_in_dashboard(self, charge: str, amount: int) -> None:
        with self.ledger.own_doing():
            self.outside(outside.refund_in_dashboard, charge, amount)
        self.settle()

    def fail_refund(self, charge: str) -> None:
        """The bank sends the latest one back. The ledger then has it as due again."""
        self.outside(outside.fail_refund, self.objects("refund", charge=charge)[0]["id"])
        self.settle()

    def dispute(self, charge: str, amount: int | None = None, inquiry: bool = False) -> str:
        dispute = self.outside(outside.open_dispute, charge, amount, inquiry=inquiry)
        self.settle()
        return str(dispute["id"])

    def verdict(self, dispute: str, won: bool) -> None:
        self.outside(outside.close_dispute, dispute, won=won)
        self.settle()

    def scan(self, tier: Tier, code: str) -> Json:
        return self.manager.do("/api/staff/scans", event=tier.event, code=code)

    def takings(self, first: int = 0, last: int = 0) -> Json:
        """Of the days of these moments, as one flat object. By default, today's."""
        days = f"from={day_of(first or self.now)}&to={day_of(last or first or self.now)}"
        report = self.manager.get(f"/api/staff/reports/takings?{days}")
        nested = ((name, report[name]) for name in ("taken", "refunded"))
        return report | {f"{name}_{way}": n for name, ways in nested for way, n in ways.items()}

    def statement(self, tier: Tier) -> Json:
        return self.manager.get(f"{tier.staff_event}/statement")

    def mail(self, to: Caller, kind: str) -> list[Json]:
        self.work()
        sent = self.manager.rows(f"/api/staff/mail?to={to.email}")
        return [each for each in sent if each["kind"] == kind]

    def expect_mail(self, to: Caller, kind: str, *amounts: int | None) -> None:
        """One for each amount, and no other."""
        same(f"the amounts of the mails {kind}", column(self.mail(to, kind), "amount"), [*amounts])

    def expect_order(self, sale: Sale, status: str, tickets: str = "", **fields: Any) -> Json:
        """`tickets` has their statuses, with spaces between them."""
        order = self.manager.get(sale.staff_path)
        check("the order", order, status=status, **fields)
        if tickets:
            same("the tickets' statuses", column(order["tickets"], "status"), tickets.split())
        return order

    def expect_amounts(self, order: Json, bill: Bill) -> None:
        same("the number of tickets", len(order["tickets"]), len(bill.tickets))
        for found, wanted in zip(order["tickets"], bill.tickets, strict=True):
            check("a ticket", found, **wanted.amounts)
        check("the order", order, order_fee=bill.order_fee, total=bill.total)

    def expect_available(self, tier: Tier, count: int) -> None:
        tiers = self.public.get(f"/api/events/{tier.event}")["tiers"]
        check("the tier", next(each for each in tiers if each["id"] == tier.id), available=count)

    def expect_payments(self, buyer: Caller, payments: Sequence[tuple[object, ...]]) -> None:
        """Each is an amount, a method, what is refunded, and an order."""
        rows = buyer.rows("/api/payments")
        found = [(row["amount"], row["method"], row["refunded"], row["order"]) for row in rows]
        same("the list of payments", found, list(payments))
