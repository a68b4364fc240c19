"""Getting orders on to a subscription's invoices."""

from django.db.models import QuerySet

from billing import invoicing
from billing.lines import Line
from billing.models import Invoice, Subscription
from services.models import Order


def line_for(order: Order) -> Line:
    return Line("service", order.name, order.quantity, order.amount)


def _unbilled(subscription: Subscription) -> QuerySet[Order]:
    standing = (Order.ORDERED, Order.DELIVERED)
    return subscription.service_orders.filter(invoice=None, status__in=standing)


def unbilled_lines(subscription: Subscription) -> list[Line]:
    return [line_for(order) for order in _unbilled(subscription)]


def mark_billed(subscription: Subscription, invoice: Invoice) -> None:
    _unbilled(subscription).update(invoice=invoice)


def bill_separately(subscription: Subscription) -> None:
    if lines := unbilled_lines(subscription):
        draft = invoicing.Draft(subscription.account, "closing", lines, subscription)
        mark_billed(subscription, invoicing.issue(draft))
