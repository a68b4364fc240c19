"""From an invoice to the PaymentIntent that paid it, and back."""

from billing import stripe_invoices
from billing.models import PAID, Invoice
from core.gateway import api
from core.rows import update
from legacy import classic


def intent_of(invoice: Invoice) -> str:
    if not invoice.payment_intent:
        remote = stripe_invoices.fetch(invoice.stripe_invoice)
        update(invoice, payment_intent=stripe_invoices.payment_intent_of(remote))
    return invoice.payment_intent


def invoice_paid_by(payment_intent: str | None) -> Invoice | None:
    if not payment_intent:
        return None
    invoice = Invoice.objects.filter(payment_intent=payment_intent).first()
    if invoice:
        return invoice

    payments = api().invoice_payments.list(
        {"payment": {"type": "payment_intent", "payment_intent": payment_intent}}
    )
    if not payments.data:
        return None
    invoice = follow(payments.data[0].invoice)
    if invoice is None or invoice.status != PAID:
        return None
    update(invoice, payment_intent=payment_intent)
    return invoice


def follow(stripe_invoice: str) -> Invoice | None:
    """Our record of one of Stripe's invoices, brought up to date."""
    invoice = Invoice.objects.filter(stripe_invoice=stripe_invoice).first()
    if invoice is None:
        return classic.record_invoice(stripe_invoices.fetch(stripe_invoice))
    if invoice.is_payable:
        stripe_invoices.absorb(invoice, stripe_invoices.fetch(stripe_invoice))
    return invoice
