"""Cancelling, and the ways in which a subscription ends."""

import logging
from datetime import date

from django.db import transaction

from billing import changes, credit_notes, pricing, refunds, tax
from billing.models import CLASSIC, ENDED, PAID, STANDARD, Subscription
from core.dates import today
from core.errors import Conflict
from core.rows import update
from legacy import classic
from outbox import notices
from services import billing as services  # <feature services/>
from usage import overage  # <feature usage/>

log = logging.getLogger(__name__)


def set_cancelling(subscription: Subscription, cancelling: bool) -> None:
    if subscription.kind == CLASSIC:
        classic.set_cancel_flag(subscription, cancelling)
    elif subscription.kind == STANDARD:
        changes.check_not_due(subscription)
        update(subscription, cancel_at_period_end=cancelling)
    else:
        raise Conflict("managed", "Please contact us about this subscription.")
    log.info("Subscription %s is set to %s", subscription.pk, "cancel" if cancelling else "go on")


@transaction.atomic
def end(subscription: Subscription, on: date) -> None:
    subscription.refresh_from_db()
    if not subscription.is_live:
        return
    overage.bill_separately(subscription)  # <feature usage/>
    services.bill_separately(subscription)  # <feature services/>
    close(subscription, on)


def close(subscription: Subscription, on: date) -> None:
    update(
        subscription,
        status=ENDED,
        ended_on=on,
        next_plan=None,
        next_seats=None,
        next_interval=None,
        **changes.NO_REPRICING,
    )
    notices.ended(subscription)
    log.info("Subscription %s has ended", subscription.pk)


def terminate(subscription: Subscription, *, refund: bool) -> None:
    running = subscription.invoices.filter(status=PAID, period_end__gt=today())
    invoices = list(running) if refund else []
    for invoice in invoices:
        refunds.catch_up(invoice)

    with transaction.atomic():
        end(subscription, today())
        if subscription.kind == CLASSIC:
            update(subscription, stripe_cancel_due=True)
        for invoice in invoices:
            unused = tax.with_tax(pricing.unused_value(invoice), invoice.tax_rate)
            credit_notes.give_back(invoice, unused, "Unused time")

    classic.try_to_stop_billing(subscription.account)
    refunds.try_to_send(subscription.account)
