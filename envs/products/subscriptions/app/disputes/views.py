from django.http import HttpResponse

from backoffice.auth import StaffCall, any_staff, finance_only
from core.dates import iso
from core.http import Json, find
from core.locks import account_lock
from disputes import tracking
from disputes.models import Dispute
from web.guards import StaffVisit, staff_page


def dispute_json(dispute: Dispute) -> Json:
    return {
        "id": dispute.pk,
        "account": dispute.account_id,
        "invoice": dispute.invoice_id,
        "amount": dispute.amount,
        "status": dispute.status,
        "opened_on": iso(dispute.opened_on),
        "closed_on": iso(dispute.closed_on),
    }


@any_staff
def list_disputes(call: StaffCall) -> Json:
    return {"disputes": [dispute_json(dispute) for dispute in Dispute.objects.all()]}


@finance_only
def submit_evidence(call: StaffCall, dispute_id: int) -> Json:
    dispute = find(Dispute.objects, pk=dispute_id)
    text = call.body.text("text", longest=5000)
    with account_lock(dispute.account_id):
        tracking.submit_evidence(dispute, text)
    return dispute_json(dispute)


@staff_page
def disputes_page(visit: StaffVisit) -> HttpResponse:
    disputes = Dispute.objects.select_related("account", "invoice")
    return visit.render(
        "disputes/disputes.html",
        undecided=disputes.filter(status=Dispute.OPEN).order_by("respond_by"),
        decided=disputes.exclude(status=Dispute.OPEN).reverse(),
    )
