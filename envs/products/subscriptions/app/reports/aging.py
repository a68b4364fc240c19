"""Open invoices by how long they have been due."""

from backoffice.auth import StaffCall, finance_only
from billing.models import OPEN, Invoice
from core.business import setting
from core.dates import days_between, today
from core.http import Json


def _bucket(days: int) -> str:
    recent, late = setting("aging_days")
    if days <= 0:
        return "current"
    if days <= recent:
        return "recent"
    return "late" if days <= late else "old"


@finance_only
def show_aging(call: StaffCall) -> Json:
    sums = dict.fromkeys(("current", "recent", "late", "old"), 0)
    for invoice in Invoice.objects.filter(status=OPEN):
        sums[_bucket(days_between(invoice.due_on, today()))] += invoice.amount_due
    return sums | {"total": sum(sums.values())}
