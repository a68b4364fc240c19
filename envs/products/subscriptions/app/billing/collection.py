"""Getting an invoice paid, or closing it. Everything here needs the account's lock."""

import logging
from collections.abc import Callable

import stripe

from accounts import cards
from billing import outcomes, stripe_invoices
from billing.models import OPEN, PAID, UNCOLLECTIBLE, VOID, Invoice
from core.errors import Conflict, PaymentRefused
from core.gateway import api

log = logging.getLogger(__name__)

_UNPAID = ("draft", "open", "uncollectible")


def charge(invoice: Invoice) -> None:
    """One attempt on the account's card. The invoice's status tells how it went."""
    remote = stripe_invoices.prepare(invoice)
    is_written_off_there = remote["status"] == "uncollectible" and invoice.status == OPEN
    if remote["status"] in _UNPAID and not is_written_off_there and cards.has_card(invoice.account):
        try:
            remote = api().invoices.pay(remote["id"], stripe_invoices.WITH_PAYMENTS).to_dict()
        except stripe.CardError as decline:
            log.info("%s was declined: %s", invoice.number, decline.code)
            remote = stripe_invoices.fetch(remote["id"])
        except stripe.InvalidRequestError as refusal:
            log.warning("%s cannot be charged: %s", invoice.number, refusal.user_message)
            cards.refresh(invoice.account)
            remote = stripe_invoices.fetch(remote["id"])
    stripe_invoices.absorb(invoice, stripe_invoices.finalize(remote))


def refusal_for(invoice: Invoice) -> PaymentRefused:
    if invoice.account.card_id:
        return PaymentRefused("card_declined", "Your card was declined.")
    return PaymentRefused("no_card", "Please add a card first.")


def pay_now(invoice: Invoice) -> None:
    if not invoice.is_payable:
        raise _not_open()
    charge(invoice)
    if invoice.status == VOID:
        raise _not_open()
    if invoice.status != PAID:
        raise refusal_for(invoice)


def record_transfer(invoice: Invoice) -> None:
    if not invoice.is_payable:
        raise _not_open()
    params = stripe_invoices.WITH_PAYMENTS | {"paid_out_of_band": True}
    _close(invoice, ("open", "uncollectible"), lambda remote: api().invoices.pay(remote, params))
    if invoice.paid_by != "transfer":
        raise _not_open()


def withdraw(invoice: Invoice) -> None:
    """Voids the invoice, unless it turns out to be paid."""
    if not invoice.reference and not invoice.stripe_invoice:
        outcomes.voided(invoice)
        return
    _close(invoice, ("open", "uncollectible"), api().invoices.void_invoice)


def give_up(invoice: Invoice) -> None:
    """Writes the invoice off, unless it turns out to be paid."""
    _close(invoice, ("open",), api().invoices.mark_uncollectible)


def void(invoice: Invoice) -> None:
    if not invoice.is_payable:
        raise _not_open()
    withdraw(invoice)
    if invoice.status != VOID:
        raise _not_open()


def write_off(invoice: Invoice) -> None:
    if invoice.status != OPEN:
        raise _not_open()
    give_up(invoice)
    if invoice.status != UNCOLLECTIBLE:
        raise _not_open()


def _close(
    invoice: Invoice, statuses: tuple[str, ...], action: Callable[[str], stripe.Invoice]
) -> None:
    remote = stripe_invoices.finalize(stripe_invoices.prepare(invoice))
    if not invoice.pay_url:
        stripe_invoices.absorb(invoice, remote)
    if remote["status"] in statuses:
        try:
            remote = action(remote["id"]).to_dict()
        except stripe.InvalidRequestError:
            remote = stripe_invoices.fetch(remote["id"])
    stripe_invoices.absorb(invoice, remote)


def _not_open() -> Conflict:
    return Conflict("not_open", "This invoice is not open.")
