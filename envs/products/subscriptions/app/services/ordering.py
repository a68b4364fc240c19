"""Ordering, delivering and cancelling. Each needs the account's lock."""

import logging

from django.db import transaction

from accounts.models import Account
from billing import credit_notes, invoicing, lookup, purchases, refunds, tax
from billing.models import ACTIVE, CLASSIC, PAID
from core.business import setting
from core.dates import today
from core.errors import Conflict
from core.money import percent_of
from core.rows import update
from services import billing
from services.models import Order

log = logging.getLogger(__name__)

TIMINGS = ("now", "next_invoice")
MOST = 20


def place(account: Account, code: str, quantity: int, when: str, key: str) -> Order:
    if key and (earlier := account.service_orders.filter(request_key=key).first()):
        return earlier
    service = setting("services")[code]
    order = Order(
        account=account,
        code=code,
        name=service["name"],
        quantity=quantity,
        amount=service["price"] * quantity,
        ordered_on=today(),
        request_key=key,
    )
    if when == "now":
        _buy(order)
    else:
        _defer(order)
    log.info("Account %s has ordered %s of %s", account.pk, quantity, code)
    return order


def _buy(order: Order) -> None:
    with transaction.atomic():
        order.status = Order.UNPAID
        order.save()
        draft = invoicing.Draft(order.account, "service", [billing.line_for(order)])
        invoice = purchases.issue(draft, {"type": "service", "order": order.pk})
    purchases.pay(invoice)
    order.refresh_from_db()


def _defer(order: Order) -> None:
    subscription = lookup.live_subscription(order.account)
    if subscription is None or subscription.status != ACTIVE or subscription.kind == CLASSIC:
        raise Conflict("not_active", "You have no next invoice. Please pay for this now.")
    order.subscription = subscription
    order.status = Order.ORDERED
    order.save()


def deliver(order: Order) -> None:
    _check_open(order)
    update(order, status=Order.DELIVERED)


def cancel(order: Order) -> None:
    _check_open(order)
    invoice = order.invoice
    if invoice and invoice.is_payable:
        raise Conflict("unpaid_invoices", "Please pay this order's invoice first.")
    if invoice is None or invoice.status != PAID:
        update(order, status=Order.CANCELLED)
        return

    refunds.catch_up(invoice)
    kept = percent_of(order.amount, setting("service_cancel_percent"))
    amount = tax.with_tax(order.amount - kept, invoice.tax_rate)
    with transaction.atomic():
        update(order, status=Order.CANCELLED)
        credit_notes.give_back(invoice, amount, f"Cancelled: {order.name}")
    refunds.try_to_send(order.account)


def cancel_all(account: Account) -> None:
    account.service_orders.filter(status=Order.ORDERED).update(status=Order.CANCELLED)


def _check_open(order: Order) -> None:
    if order.status != Order.ORDERED:
        raise Conflict("not_open", f"This order has been {order.status}.")
