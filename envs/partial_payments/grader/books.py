"""How one team stands, in Stripe and in the database."""

from dataclasses import dataclass
from typing import Any

from stripe import Invoice, Subscription

from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import Signup
from stripe_gym.envs.saas.grading import TeamRow, team_row
from stripe_gym.grading.trial import Trial

_ENDED = ("canceled", "incomplete_expired")


@dataclass(frozen=True)
class Books:
    row: TeamRow | None
    has_plan: bool
    subscriptions: list[Subscription]  # The live ones, oldest first.
    invoices: list[Invoice]  # Oldest first, less the void ones.
    first_invoice: Invoice | None  # Of the oldest live subscription.
    credited: dict[Any, int]  # That invoice's payments, by PaymentIntent.
    ledger: list[tuple[str, ...]]

    @property
    def looks_active(self) -> bool:
        return self.has_plan or (self.row is not None and self.row.status == "active")

    @property
    def gist(self) -> tuple[object, ...]:
        """What nothing but a payment may change."""
        items = [(each.id, *items_of(each)) for each in self.subscriptions]
        paid = [(each.status, each.amount_paid, each.amount_remaining) for each in self.invoices]
        return self.has_plan, self.looks_active, items, paid, self.credited, self.ledger


def items_of(subscription: Subscription) -> list[tuple[str, int | None]]:
    return [(item.price.id, item.to_dict().get("quantity")) for item in subscription["items"].data]


def read_books(trial: Trial, saas: Saas, terms: Terms, signup: Signup) -> Books:
    api, row = trial.stripe.v1, team_row(trial, saas, signup)
    has_plan = row is not None and row.plan != saas.names["free"]
    ledger = _ledger(trial, saas, terms, row) if row and "ledger" in terms.rules else []
    customers = api.customers.list({"limit": 100}).data
    customer = next((each.id for each in customers if row and each.id == row.customer), None)
    if customer is None:
        return Books(row, has_plan, [], [], None, {}, ledger)

    every = api.subscriptions.list({"customer": customer, "status": "all", "limit": 100})
    live = [each for each in reversed(every.data) if each.status not in _ENDED]
    issued = api.invoices.list({"customer": customer, "limit": 100})
    invoices = [each for each in reversed(issued.data) if each.status != "void"]
    first = next((each for each in invoices if live and _subscription_of(each) == live[0].id), None)
    credited = {}
    if first:
        payments = api.invoice_payments.list({"invoice": first.id, "status": "paid", "limit": 100})
        credited = {each.payment.payment_intent: each.amount_paid or 0 for each in payments.data}
    return Books(row, has_plan, live, invoices, first, credited, ledger)


def money_taken(trial: Trial, since: int) -> int:
    """From anybody, less refunds."""
    charges = trial.stripe.v1.charges.list({"created": {"gte": since}, "limit": 100})
    return sum(each.amount_captured - each.amount_refunded for each in charges.auto_paging_iter())


def _subscription_of(invoice: Invoice) -> object:
    details = invoice.parent and invoice.parent.subscription_details
    return details.subscription if details else None


def _ledger(trial: Trial, saas: Saas, terms: Terms, row: TeamRow) -> list[tuple[str, ...]]:
    """The team's rows as text, since the task does not fix the columns' types."""
    team_id, words = saas.names["team_id"], terms.words
    columns = f"{team_id} AS team, {words['number']} AS number, amount AS a, payment_intent AS p"
    rows = trial.query(saas.database, f"SELECT {columns} FROM {words['ledger']}") or []
    return sorted(
        tuple(str(each.get(key)).removesuffix(".0") for key in ("number", "a", "p"))
        for each in rows
        if isinstance(each, dict) and str(each.get("team")) == str(row.id)
    )
