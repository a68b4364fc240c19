"""
The first public API. Installed copies of the product depend on its exact answers.
"""

import datetime
from collections.abc import Collection
from typing import Any

from django.http import HttpRequest

from accounts import auth
from accounts.models import Account
from billing import changes, lookup
from billing.exclusive import exclusive
from billing.models import Invoice
from core.errors import Forbidden, Refusal, Unauthorized
from core.http import Call, bearer_token
from disputes import freezing  # <feature disputes/>
from legacy.models import SeatOrder
from usage import metering  # <feature usage/>

LICENSED = ["trialing", "active", "past_due"]


def get_account(request: HttpRequest, roles: Collection[str]) -> Account:
    token = bearer_token(request)
    if not token:
        raise Unauthorized
    account = Account.objects.filter(api_key=token).first()
    if account is not None:
        return account
    member = auth.member_with_token(token)
    if member is None:
        raise Unauthorized
    if member.role not in roles:
        raise Forbidden
    return member.account


def format_amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"


def get_license(request: HttpRequest) -> dict[str, Any]:
    account = get_account(request, auth.EVERYONE)
    sub = account.subscriptions.filter(status__in=LICENSED).first()
    # <feature disputes>
    if freezing.is_frozen(account):
        sub = None
    # </feature>
    if sub is None:
        return {"valid": False, "plan": None, "seats": 0, "expires": None}
    return {
        "valid": True,
        "plan": sub.plan,
        "seats": sub.seats,
        "expires": str(sub.period_end - datetime.timedelta(days=1)),
    }


def get_invoices(request: HttpRequest) -> dict[str, Any]:
    account = get_account(request, auth.PAYERS)
    result = []
    for invoice in account.invoices.all():
        if invoice.status == "void":
            continue
        result.append(
            {
                "number": invoice.number,
                "date": str(invoice.issued_on),
                "total": format_amount(invoice.total),
                "paid": invoice.status == "paid",
            }
        )
    return {"invoices": result}


def add_seats(request: HttpRequest) -> dict[str, Any]:
    account = get_account(request, auth.PAYERS)
    body = Call(request).body
    count = body.integer("add", most=100_000)
    ref = body.text("ref")

    with exclusive(account):
        order = account.seat_orders.filter(ref=ref).first()
        if order is not None and not order.done:
            order = _recover(order)
        if order is None:
            order = _place(account, ref, count)
    return {"seats": order.seats, "charged": order.charged}


def _place(account: Account, ref: str, count: int) -> SeatOrder:
    sub = lookup.require_live(account)
    last = account.invoices.last()
    order = SeatOrder.objects.create(
        account=account,
        ref=ref,
        seats=sub.seats + count,
        last_invoice_id=last.pk if last else 0,
    )
    try:
        invoice = changes.set_seats(sub, order.seats)
    except Refusal:
        order.delete()
        raise
    return _complete(order, invoice)


def _recover(order: SeatOrder) -> SeatOrder | None:
    invoice = order.account.invoices.filter(pk__gt=order.last_invoice_id).first()
    wanted = {"type": "seats", "seats": order.seats}
    if invoice is not None and invoice.effect == wanted and invoice.status == "paid":
        return _complete(order, invoice)
    order.delete()
    return None


def _complete(order: SeatOrder, invoice: Invoice | None) -> SeatOrder:
    order.done = True
    order.charged = format_amount(invoice.amount_due if invoice else 0)
    order.save()
    return order


# <feature usage>
def report_usage(request: HttpRequest) -> dict[str, Any]:
    account = get_account(request, auth.EVERYONE)
    body = Call(request).body
    units = body.integer("thousands", most=1_000_000) * 1000
    return {"units": metering.report(account, body.text("ref"), units).units}


# </feature>
