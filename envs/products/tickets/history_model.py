"""What the handbook says that one event's orders, tickets and payments have come to."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.history_trouble import Trouble
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Tier, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill, Ticket
from stripe_gym.grading import Harm, expect, first
from stripe_gym.grading.ledger import Debt
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

CAPACITY = 100
OPEN = ("processing", "paying", "paid")
SEATED = ("reserved", "valid", "suspended")


@dataclass(eq=False)
class Payment:
    buyer: Caller
    method: str
    amount: int
    charge: str = ""
    for_event: bool = True
    has_arrived: bool = True
    has_bounced: bool = False
    debt: Debt | None = None
    granted: int = 0
    sent: int = 0
    dispute: str = ""  # Stripe's id, while it is open.
    was_disputed: bool = False
    lost: int = 0

    @property
    def left(self) -> int:
        return self.amount - self.granted if self.has_arrived and not self.lost else 0


@dataclass(eq=False)
class Seat:
    id: int
    tier: Tier
    amounts: Ticket
    holder: Caller
    status: str
    refundable: bool = True
    transfers: int = 0


@dataclass(eq=False)
class Order:
    id: int
    buyer: Caller
    status: str
    total: int
    seats: list[Seat]
    payments: list[Payment] = field(default_factory=list)
    extras: int = 0  # The total of those that it still has.
    instalments: list[tuple[int, int]] = field(default_factory=list)  # Times and amounts to come.

    @property
    def left(self) -> int:
        return sum(each.left for each in self.payments)

    @property
    def in_dispute(self) -> bool:
        return any(each.dispute for each in self.payments)

    def change(self, before: tuple[str, ...], after: str) -> None:
        for seat in self.seats:
            seat.status = after if seat.status in before else seat.status

    def end(self, status: str) -> None:
        self.status, self.instalments = status, []
        self.change(SEATED, "void")

    def become_paid(self) -> None:
        self.status, self.instalments = "paid", []
        self.change(("reserved",), "valid")


class Operation(NamedTuple):
    play: Callable[["Model"], bool]  # False if there is nothing to do it to.
    weight: int
    feature: str = ""


class Model:
    """No history lasts as long as credit, a membership or the time for returns."""

    def __init__(self, g: TicketGrader, trouble: Trouble) -> None:
        self.g, self.trouble, self.rng, self.began = g, trouble, g.rng, g.now
        prices = self.rng.randrange(2500, 6000), self.rng.randrange(6500, 9000)
        self.tiers = g.tiers(
            *prices,
            starts_in=250 * DAY,
            capacity=CAPACITY,
            ticket_limit=50,
            tax_bps=self.rng.choice((0, 625, 875)),
        )
        self.buyers = [g.buyer(), g.buyer()]
        self.orders: list[Order] = []
        self.payments: list[Payment] = []
        self.credit: Counter[Caller] = Counter()
        self.members: set[Caller] = set()
        self.barred_from_bank: set[Caller] = set()
        self.is_cancelled = False
        self._with_cards: set[Caller] = set()
        self._debts: list[Debt] = []

    def has(self, feature: str) -> bool:
        return not feature or feature in self.g.company.features

    def other_than(self, buyer: Caller) -> Caller:
        return next(each for each in self.buyers if each != buyer)

    def need_saved_card(self, buyer: Caller) -> None:
        if buyer not in self._with_cards:
            self.g.save_card(buyer)
            self._with_cards.add(buyer)

    def taken(self, tier: Tier) -> int:
        seats = (seat for order in self.orders for seat in order.seats)
        return sum(seat.tier == tier and seat.status in SEATED for seat in seats)

    def pay(
        self, buyer: Caller, amount: int, method: str = "card", for_event: bool = True
    ) -> Payment:
        """Before the request that takes it."""
        self.payments.append(payment := Payment(buyer, method, amount, for_event=for_event))
        if method in ("card", "bank"):
            payment.debt = self.g.ledger.owe(buyer.email, amount)
            self._debts.append(payment.debt)
        return payment

    def note_paid(self, buyer: Caller, amount: int, charge: str) -> None:
        """For a card payment that the ledger has already seen."""
        self.payments.append(Payment(buyer, "card", amount, charge))

    def forgive(self, payment: Payment) -> None:
        """For a debit that has bounced, which the ledger would take to be due again."""
        payment.has_bounced = True
        if payment.debt:
            self.g.ledger.forgive(payment.debt)

    def refund_in_dashboard(self, payment: Payment, amount: int) -> None:
        with self.g.ledger.own_doing():
            self.g.outside(outside.refund_in_dashboard, payment.charge, amount)
        payment.granted += amount
        payment.sent += amount

    def add_order(self, buyer: Caller, answer: Json, tier: Tier, bill: Bill) -> Order:
        self.g.expect_amounts(answer, bill)
        ids = column(answer["tickets"], "id")
        seats = [
            Seat(id_, tier, each, buyer, "reserved")
            for id_, each in zip(ids, bill.tickets, strict=True)
        ]
        self.orders.append(order := Order(answer["id"], buyer, "pending", bill.total, seats))
        return order

    def refund(self, order: Order, amount: int) -> None:
        parts = self.g.tariff.drawn_from([each.left for each in order.payments], max(amount, 0))
        for payment, part in zip(order.payments, parts, strict=True):
            self.grant(payment, part)

    def grant(self, payment: Payment, amount: int) -> None:
        """It also sends what had been waiting for a dispute to end."""
        payment.granted += amount
        if payment.dispute:
            return
        due, payment.sent = payment.granted - payment.sent, payment.granted
        if payment.method == "credit":
            self.credit[payment.buyer] += due
        elif payment.method != "cash":
            self._debts.append(self.g.ledger.owe(payment.charge, due, "refund"))

    def cancel(self, order: Order) -> None:
        order.end("cancelled")
        self.refund(order, order.left)

    def expect_money_moved(self) -> None:
        self.g.work()
        debts, self._debts = self._debts, []
        if wrongs := self.g.ledger.take_wrongs():
            self.g.harm(Harm.WRONG_MONEY, f"{wrongs[0]}, after: {', '.join(self.trouble.story)}")
        expect(first(*wrongs, self.g.ledger.unpaid(*debts)))
        for payment in self.payments:
            if payment.method in ("card", "bank") and not payment.charge:
                known = {each.charge for each in self.payments}
                charges = self.g.ledger.of(payment.buyer.email)
                ids = (each.object["id"] for each in charges if each.amount == payment.amount)
                payment.charge = next(each for each in ids if each not in known)
        if self.rng.random() < 0.4:
            self.trouble.deliver()

    def expect_books(self) -> None:
        g = self.g
        found = {each["id"]: each for each in g.manager.rows("/api/staff/orders")}
        standing = [each for each in self.orders if each.status != "failed"]
        same("the orders", sorted(found), sorted(each.id for each in standing))
        for order in standing:
            paid = sum(each.amount for each in order.payments if each.has_arrived)
            refunded = sum(each.granted for each in order.payments)
            wanted = {"status": order.status, "total": order.total, "paid": paid}
            check(f"order {order.id}", found[order.id], **wanted, refunded=refunded)
            statuses = column(found[order.id]["tickets"], "status")
            same(f"the tickets of order {order.id}", statuses, [s.status for s in order.seats])
        seats = [seat for order in self.orders for seat in order.seats if seat.status in SEATED]
        for buyer in self.buyers:
            held = sorted(seat.id for seat in seats if seat.holder == buyer)
            same("a buyer's tickets", sorted(column(buyer.rows("/api/tickets"), "id")), held)
            if self.has("gift_credit"):
                check("the credit", buyer.get("/api/credit"), balance=self.credit[buyer])
        for tier in self.tiers:
            g.expect_available(tier, CAPACITY - self.taken(tier))
        self._expect_reports()

    def _expect_reports(self) -> None:
        money = [each for each in self.payments if each.method != "credit" and each.has_arrived]
        totals: Counter[str] = Counter()
        for each in money:
            totals[f"taken_{each.method}"] += each.amount
            totals[f"refunded_{each.method}"] += each.sent
            totals["charged_back"] += each.lost
            totals["net"] += each.amount - each.sent - each.lost
        check("the takings", self.g.takings(self.began, self.g.now), **totals)
        paid = (order for order in self.orders if order.status == "paid")
        sold = [seat.amounts for order in paid for seat in order.seats if seat.status in SEATED]
        check(
            "the statement",
            self.g.statement(self.tiers[0]),
            sold=len(sold),
            face=sum(each.net for each in sold),
            taken=sum(each.amount for each in money if each.for_event),
            refunded=sum(each.sent for each in money if each.for_event),
        )
