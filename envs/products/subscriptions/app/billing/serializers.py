from addons.pricing import addons_json  # <feature addons/>
from billing import credit_notes, pricing
from billing.models import ENDED, CreditNote, Invoice, InvoiceLine, Subscription
from core.dates import iso
from core.http import Json
from coupons.discounts import redemption_json  # <feature coupons/>
from pauses.schedule import pause_json  # <feature pauses/>


def subscription_json(subscription: Subscription | None) -> Json | None:
    if subscription is None:
        return None
    return {
        "id": subscription.pk,
        "kind": subscription.kind,
        "status": subscription.status if subscription.is_live else ENDED,
        "plan": subscription.plan,
        "interval": "year" if subscription.is_yearly else "month",
        "seats": subscription.seats,
        "price": pricing.recurring_price(subscription),
        "period_start": iso(subscription.period_start),
        "period_end": iso(subscription.period_end),
        "cancel_at_period_end": subscription.cancel_at_period_end,
        "scheduled": {
            "plan": subscription.next_plan,
            "seats": subscription.next_seats,
            "interval": subscription.next_interval,
        },
        "ended_on": iso(subscription.ended_on),
        "addons": addons_json(subscription),  # <feature addons/>
        "coupon": redemption_json(subscription),  # <feature coupons/>
        "pause": pause_json(subscription),  # <feature pauses/>
    }


def outcome_json(subscription: Subscription, invoice: Invoice | None = None) -> Json:
    subscription.refresh_from_db()
    return {
        "subscription": subscription_json(subscription),
        "invoice": invoice_json(invoice) if invoice else None,
    }


def invoice_json(invoice: Invoice) -> Json:
    return {
        "id": invoice.pk,
        "number": invoice.number,
        "kind": invoice.kind,
        "status": invoice.status,
        "issued_on": iso(invoice.issued_on),
        "due_on": iso(invoice.due_on),
        "paid_on": iso(invoice.paid_on),
        "period_start": iso(invoice.period_start),
        "period_end": iso(invoice.period_end),
        "lines": [line_json(line) for line in invoice.lines.all()],
        "subtotal": invoice.subtotal,
        "discount": invoice.discount,
        "tax_rate": invoice.tax_rate,
        "tax": invoice.tax,
        "total": invoice.total,
        "credit_applied": invoice.credit_applied,
        "waived": invoice.waived,
        "amount_due": invoice.amount_due,
        "paid_by": invoice.paid_by or None,
        "creditable": credit_notes.creditable(invoice),
        "pay_url": invoice.pay_url if invoice.is_payable and invoice.pay_url else None,
        "stripe_invoice": invoice.stripe_invoice or None,
    }


def line_json(line: InvoiceLine) -> Json:
    return {
        "kind": line.kind,
        "description": line.description,
        "quantity": line.quantity,
        "amount": line.amount,
    }


def credit_note_json(note: CreditNote) -> Json:
    return {
        "id": note.pk,
        "number": note.number,
        "invoice": note.invoice_id,
        "amount": note.amount,
        "tax": note.tax,
        "refunded": note.refunded,
        "credited": note.credited,
        "reason": note.reason,
        "issued_on": iso(note.issued_on),
    }
