"""The handbook's rules for one account's invoices, credit and money: half of a history's model."""

from dataclasses import dataclass, field
from datetime import date

from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Amounts, Bill, percent, rounded
from stripe_gym.grading.ledger import Kind
from stripe_gym.simulator.store import Json


class Refused(Exception):
    """Its argument is the code that the API must answer with."""


def require(holds: object, code: str) -> None:
    if not holds:
        raise Refused(code)


@dataclass(eq=False)
class Invoice:
    kind: str
    bill: Bill
    rate: int
    recurring: int  # Less the discount.
    period: tuple[date, date] | None = None
    due_on: date | None = None  # Only a contract's invoice is due later.
    status: str = "open"
    paid_by: str | None = None
    paid_on: date | None = None
    overdue_on: date | None = None
    tried_on: date | None = None
    refunds: list[int] = field(default_factory=list)
    credited: int = 0
    charged_back: int = 0
    commission: int = 0
    shown: Json = field(default_factory=dict)  # As the API last showed it.

    @property
    def whole(self) -> int:
        return self.bill.total - self.bill.waived

    @property
    def noted(self) -> int:
        return sum(self.refunds) + self.credited

    @property
    def creditable(self) -> int:
        is_barred = self.status != "paid" or self.charged_back
        return 0 if is_barred else max(self.whole - self.noted, 0)

    @property
    def money_left(self) -> int:
        return self.bill.amount_due - sum(self.refunds)

    @property
    def is_undone(self) -> bool:
        return bool(self.charged_back) or self.noted >= self.whole

    @property
    def net_commission(self) -> int:
        if not self.commission:
            return 0
        gone = rounded(self.commission * (self.noted + self.charged_back), self.whole or 1)
        return max(self.commission - gone, 0)


class Books:
    def __init__(self, company: Company, today: date, rate: int) -> None:
        self.settings, self.amounts = company.settings, Amounts(company)
        self.today, self.rate = today, rate
        self.credit = 0
        self.card_works = True
        self.invoices: list[Invoice] = []
        self.moves: list[tuple[Kind, int]] = []  # What the app must do on Stripe next.
        self.topups: list[int] = []
        self.topups_refunded = 0
        self.partner_percent, self.partner_until = 0, date.min

    def having(self, *statuses: str) -> list[Invoice]:
        return [each for each in self.invoices if each.status in statuses]

    @property
    def overdue(self) -> list[Invoice]:
        return [each for each in self.having("open") if each.overdue_on]

    def require_paid_up(self) -> None:
        require(not self.overdue and not self.having("uncollectible"), "unpaid_invoices")

    def issue(
        self,
        kind: str,
        recurring: int,
        other: int = 0,
        discount: int = 0,
        period: tuple[date, date] | None = None,
        *,
        is_purchase: bool = False,
    ) -> Invoice:
        bill = self.amounts.bill(recurring + other, self.rate, discount, self.credit)
        require(self.card_works or not bill.amount_due or not is_purchase, "card_declined")
        self.credit -= bill.credit_applied
        self.invoices.append(
            invoice := Invoice(kind, bill, self.rate, recurring - discount, period)
        )
        if not bill.amount_due:
            self.mark_paid(invoice, "credit")
        elif is_purchase:
            self.charge(invoice)
        return invoice

    def charge(self, invoice: Invoice) -> None:
        self.moves.append(("charge", invoice.bill.amount_due))
        self.mark_paid(invoice, "card")

    def attempt(self, invoice: Invoice) -> None:
        invoice.tried_on = self.today
        if self.card_works:
            self.charge(invoice)
        else:
            invoice.overdue_on = invoice.overdue_on or self.today

    def mark_paid(self, invoice: Invoice, by: str) -> None:
        invoice.status, invoice.paid_by, invoice.paid_on = "paid", by, self.today
        if self.today < self.partner_until:
            invoice.commission = percent(invoice.recurring, self.partner_percent)

    def void(self, invoice: Invoice) -> None:
        invoice.status = "void"
        self.credit += invoice.bill.credit_applied

    def give_back(self, invoice: Invoice, amount: int, to: str = "original") -> None:
        amount = min(amount, invoice.creditable)
        credit_left = max(invoice.bill.credit_applied - invoice.credited, 0)
        money, credited = self.amounts.way_back(amount, invoice.money_left, credit_left)
        if to == "credit":
            money, credited = 0, amount
        invoice.credited += credited
        self.credit += credited
        if money:
            invoice.refunds.append(money)
        if money and invoice.paid_by == "card":
            self.moves.append(("refund", money))

    def fail_refund(self, invoice: Invoice) -> None:
        amount = invoice.refunds.pop()
        invoice.credited += amount
        self.credit += amount

    def top_up(self, amount: int) -> None:
        self.require_paid_up()
        require(self.card_works, "card_declined")
        self.moves.append(("charge", amount))
        self.topups.append(amount)
        self.credit += amount + self.amounts.bonus(amount)

    def refund_top_up(self, amount: int) -> None:
        given = amount + self.amounts.bonus(amount)
        require(self.credit >= given, "credit_spent")
        self.moves.append(("refund", amount))
        self.topups_refunded += amount
        self.credit -= given

    def revenue(self) -> dict[str, int]:
        paid, standing = self.having("paid"), self.having("open", "paid", "uncollectible")
        collected = sum(each.bill.amount_due for each in paid) + sum(self.topups)
        refunded = sum(sum(each.refunds) for each in paid) + self.topups_refunded
        return {
            "invoiced": sum(each.bill.total for each in standing),
            "credit_notes": sum(each.noted for each in paid),
            "written_off": sum(each.bill.amount_due for each in self.having("uncollectible")),
            "collected": collected,
            "refunded": refunded,
            "net_cash": collected - refunded - sum(each.charged_back for each in paid),
        }
