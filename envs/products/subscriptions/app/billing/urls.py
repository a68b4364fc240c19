from billing import api
from billing.portal import open_portal  # <feature portal/>
from core.http import route

urlpatterns = [
    route("api/subscription", GET=api.show_subscription, POST=api.subscribe),
    route("api/subscription/upcoming", GET=api.show_upcoming),
    route("api/subscription/seats", POST=api.change_seats),
    route("api/subscription/plan", POST=api.change_plan),
    route("api/subscription/interval", POST=api.change_interval),
    route("api/subscription/cancel", POST=api.cancel),
    route("api/subscription/resume", POST=api.resume),
    route("api/subscription/guarantee", POST=api.claim_guarantee),
    route("api/invoices", GET=api.list_invoices),
    route("api/invoices/<int:invoice_id>", GET=api.show_invoice),
    route("api/invoices/<int:invoice_id>/pay", POST=api.pay_invoice),
    route("api/credit-notes", GET=api.list_credit_notes),
    route("api/portal", POST=open_portal),  # <feature portal/>
]
