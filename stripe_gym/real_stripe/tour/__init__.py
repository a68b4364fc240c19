"""The scripted tour of `stripe-gym compare`. Each scenario starts from an empty account.

A scenario sends only what Stripe's test mode takes from any account, changes no setting, and
lists only its own objects.
"""

from collections.abc import Callable

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour import (
    billing,
    catalog,
    connect,
    customers,
    events,
    invoices,
    payments,
    tax,
    usage,
    wire,
)

AREAS: dict[str, tuple[Callable[[Recorder], None], ...]] = {
    "customers": (customers.details, customers.payment_methods, customers.cards, customers.keys),
    "payments": (
        payments.payment,
        payments.hold,
        payments.declines,
        payments.saved_card,
        payments.bank_debit,
        payments.direct_charge,
    ),
    "refunds": (payments.refunds,),
    "disputes": (payments.dispute, payments.fraud_warning),
    "catalog": (catalog.products, catalog.discounts, catalog.rates),
    "checkout": (catalog.checkout_sessions, catalog.payment_links),
    "billing": (billing.plan_changes, billing.trial, billing.unpaid_start),
    "schedules": (billing.schedule,),
    "invoices": (invoices.invoice, invoices.unpaid_invoices),
    "credit-notes": (invoices.credit_notes,),
    "meters": (usage.meter, usage.credit_grants),
    "clocks": (billing.renewal, billing.failed_renewal),
    "portal": (billing.portal,),
    "tax": (tax.calculation,),
    "entitlements": (billing.entitlements,),
    "connect": (connect.onboarding, connect.seller_details, connect.money),
    "events": (events.snapshots, events.endpoints),
    "search": (wire.search,),
    "v2": (events.destinations, usage.meter_events_v2),
    "versions": (wire.old_payments, wire.old_billing, usage.usage_records),
    "errors": (wire.errors,),
    "idempotency": (wire.idempotency,),
    "pagination": (wire.pagination,),
}
