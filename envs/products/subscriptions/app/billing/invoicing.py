"""Works out invoices and records them. Nothing here calls Stripe."""

import logging
from dataclasses import asdict, dataclass
from datetime import date

from django.db import transaction

from accounts import credit, details
from accounts.models import Account
from billing import outcomes, tax
from billing.lines import Line, sum_of
from billing.models import AUTOMATIC, OPEN, Invoice, InvoiceLine, Subscription
from core.business import setting
from core.dates import today
from core.http import Json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sum:
    subtotal: int
    discount: int
    tax_rate: int
    tax: int
    total: int
    credit_applied: int
    waived: int
    amount_due: int


@dataclass
class Draft:
    account: Account
    kind: str
    lines: list[Line]
    subscription: Subscription | None = None
    period: tuple[date, date] | None = None
    discount: int = 0
    collection: str = AUTOMATIC
    due_on: date | None = None
    effect: Json | None = None


def work_out(draft: Draft) -> Sum:
    subtotal = sum_of(draft.lines)
    net = subtotal - draft.discount
    rate = tax.rate_for(draft.account)
    taxed = tax.on_invoice(net, rate)
    total = net + taxed
    credit_applied = min(credit.balance(draft.account), total)
    remaining = total - credit_applied
    waived = remaining if remaining < setting("minimum_charge") else 0
    return Sum(
        subtotal=subtotal,
        discount=draft.discount,
        tax_rate=rate,
        tax=taxed,
        total=total,
        credit_applied=credit_applied,
        waived=waived,
        amount_due=remaining - waived,
    )


@transaction.atomic
def issue(draft: Draft) -> Invoice:
    period_start, period_end = draft.period or (None, None)
    invoice = Invoice.objects.create(
        account=draft.account,
        subscription=draft.subscription,
        kind=draft.kind,
        status=OPEN,
        collection=draft.collection,
        issued_on=today(),
        due_on=draft.due_on or today(),
        period_start=period_start,
        period_end=period_end,
        country=details.country_of(draft.account),
        effect=draft.effect,
        **asdict(work_out(draft)),
    )
    InvoiceLine.objects.bulk_create(
        InvoiceLine(invoice=invoice, **line._asdict()) for line in draft.lines
    )
    credit.spend(draft.account, invoice.credit_applied, f"Used on {invoice.number}")
    log.info(
        "Issued %s to account %s: %s due", invoice.number, draft.account.pk, invoice.amount_due
    )
    if not invoice.amount_due:
        outcomes.paid(invoice, "credit", today())
    return invoice
