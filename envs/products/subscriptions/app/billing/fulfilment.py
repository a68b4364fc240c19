"""Gives a customer what a purchase has paid for."""

from addons import changes as addons  # <feature addons/>
from billing import changes
from billing.models import ACTIVE, INCOMPLETE, Invoice
from core.rows import update
from services.models import Order  # <feature services/>


def deliver(invoice: Invoice) -> None:
    effect = invoice.effect
    subscription = invoice.subscription
    if effect["type"] == "start":
        update(subscription, status=ACTIVE)
    elif effect["type"] == "seats":
        changes.apply_seats(subscription, effect["seats"])
    elif effect["type"] == "plan":
        changes.apply_plan(subscription, effect["plan"], effect["prices"])
    # <feature addons>
    elif effect["type"] == "addon":
        addons.apply(subscription, effect["code"], effect["quantity"], effect["price"])
    # </feature>
    # <feature services>
    elif effect["type"] == "service":
        Order.objects.filter(pk=effect["order"]).update(status=Order.ORDERED, invoice=invoice)
    # </feature>
    else:
        raise ValueError(f"{invoice.number} has an unknown effect")


def abandon(invoice: Invoice) -> None:
    subscription = invoice.subscription
    if subscription and subscription.status == INCOMPLETE:
        subscription.delete()
        invoice.subscription = None
    # <feature services>
    if invoice.effect["type"] == "service":
        Order.objects.filter(pk=invoice.effect["order"]).delete()
    # </feature>
