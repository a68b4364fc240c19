"""The way into Stripe's customer portal."""

from django.http import HttpResponse

from accounts import customers
from accounts.auth import MemberCall, payers
from core.business import app_url
from core.gateway import api
from core.http import created
from core.locks import account_lock


@payers
def open_portal(call: MemberCall) -> HttpResponse:
    with account_lock(call.account.pk):
        call.account.refresh_from_db()
        customer = customers.ensure_customer(call.account)
    session = api().billing_portal.sessions.create(
        {"customer": customer, "return_url": app_url("/billing/")}
    )
    return created({"url": session.url})
