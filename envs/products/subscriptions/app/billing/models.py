from datetime import date

from django.db import models

from accounts.models import Account
from core.tokens import new_reference

STANDARD = "standard"
CLASSIC = "classic"
CONTRACT = "contract"  # <feature contracts/>

INCOMPLETE = "incomplete"
TRIALING = "trialing"
ACTIVE = "active"
PAST_DUE = "past_due"
SUSPENDED = "suspended"
PAUSED = "paused"  # <feature pauses/>
ENDED = "ended"

LIVE_STATUSES = (
    TRIALING,
    ACTIVE,
    PAST_DUE,
    SUSPENDED,
    PAUSED,  # <feature pauses/>
)

OPEN = "open"
PAID = "paid"
VOID = "void"
UNCOLLECTIBLE = "uncollectible"

PURCHASE = "purchase"
AUTOMATIC = "automatic"
ON_TERMS = "terms"  # <feature contracts/>

RECURRING_LINES = (
    "plan",
    "seats",
    "addon",  # <feature addons/>
    "proration",
)


class SubscriptionQuerySet(models.QuerySet):
    def live(self) -> "SubscriptionQuerySet":
        return self.filter(status__in=LIVE_STATUSES)

    def started(self) -> "SubscriptionQuerySet":
        return self.exclude(status=INCOMPLETE)


class Subscription(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="subscriptions")
    kind = models.CharField(max_length=12, db_default=STANDARD)
    status = models.CharField(max_length=12, db_index=True)
    plan = models.CharField(max_length=20)
    interval = models.CharField(max_length=10)
    seats = models.IntegerField()

    # Prices are for a month, whatever the interval.
    base_price = models.IntegerField()
    seat_price = models.IntegerField()
    included_seats = models.IntegerField()
    year_months = models.IntegerField()

    started_on = models.DateField()
    anchor_day = models.IntegerField(null=True)
    period_start = models.DateField()
    period_end = models.DateField()
    cycle_start = models.DateField(null=True)
    cancel_at_period_end = models.BooleanField(db_default=False)
    ended_on = models.DateField(null=True)

    next_plan = models.CharField(max_length=20, null=True)
    next_seats = models.IntegerField(null=True)
    next_interval = models.CharField(max_length=10, null=True)
    new_base_price = models.IntegerField(null=True)
    new_seat_price = models.IntegerField(null=True)
    new_price_from = models.DateField(null=True)

    stripe_subscription = models.CharField(max_length=60, db_default="")
    stripe_cancel_due = models.BooleanField(db_default=False)
    request_key = models.CharField(max_length=255, db_default="")

    objects = SubscriptionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def is_live(self) -> bool:
        return self.status in LIVE_STATUSES

    @property
    def is_yearly(self) -> bool:
        return self.interval in ("year", "annual")

    @property
    def months(self) -> int:
        return 12 if self.is_yearly else 1

    @property
    def months_charged(self) -> int:
        return self.year_months if self.is_yearly else 1

    @property
    def billing_day(self) -> int:
        return self.anchor_day or self.started_on.day

    @property
    def period(self) -> tuple[date, date]:
        return self.period_start, self.period_end


class InvoiceQuerySet(models.QuerySet):
    def overdue(self) -> "InvoiceQuerySet":
        return self.filter(status=OPEN, overdue_on__isnull=False)

    def standing(self) -> "InvoiceQuerySet":
        return self.exclude(status=VOID)


class Invoice(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="invoices")
    subscription = models.ForeignKey(
        Subscription, models.SET_NULL, null=True, related_name="invoices"
    )
    kind = models.CharField(max_length=12)
    status = models.CharField(max_length=15, db_index=True)
    collection = models.CharField(max_length=12)
    issued_on = models.DateField()
    due_on = models.DateField()
    period_start = models.DateField(null=True)
    period_end = models.DateField(null=True)

    subtotal = models.IntegerField()
    discount = models.IntegerField(db_default=0)
    country = models.CharField(max_length=2)
    tax_rate = models.IntegerField()
    tax = models.IntegerField()
    total = models.IntegerField()
    credit_applied = models.IntegerField(db_default=0)
    waived = models.IntegerField(db_default=0)
    amount_due = models.IntegerField()

    paid_on = models.DateField(null=True)
    paid_by = models.CharField(max_length=10, db_default="")
    written_off_on = models.DateField(null=True)

    # Set just before Stripe is first asked for its copy of the invoice.
    reference = models.CharField(max_length=24, db_default="")
    stripe_invoice = models.CharField(max_length=60, db_default="", db_index=True)
    payment_intent = models.CharField(max_length=60, db_default="", db_index=True)
    pay_url = models.CharField(max_length=500, db_default="")
    presented = models.BooleanField(db_default=False)

    overdue_on = models.DateField(null=True)
    next_attempt_on = models.DateField(null=True)
    retry_requested = models.BooleanField(db_default=False)

    # What a purchase gives once it is paid. See fulfilment.py.
    effect = models.JSONField(null=True)

    objects = InvoiceQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def number(self) -> str:
        return f"INV-{self.pk:06}"

    @property
    def is_payable(self) -> bool:
        return self.status in (OPEN, UNCOLLECTIBLE)

    @property
    def recurring_net(self) -> int:
        lines = self.lines.all()
        return sum(line.amount for line in lines if line.kind in RECURRING_LINES) - self.discount


class InvoiceLine(models.Model):
    invoice = models.ForeignKey(Invoice, models.CASCADE, related_name="lines")
    kind = models.CharField(max_length=12)
    description = models.CharField(max_length=300)
    quantity = models.BigIntegerField()
    amount = models.IntegerField()

    class Meta:
        ordering = ["id"]


class CreditNote(models.Model):
    invoice = models.ForeignKey(Invoice, models.CASCADE, related_name="credit_notes")
    amount = models.IntegerField()
    tax = models.IntegerField()
    refunded = models.IntegerField()
    credited = models.IntegerField()
    reason = models.CharField(max_length=200)
    issued_on = models.DateField()
    request_key = models.CharField(max_length=255, db_default="")

    reference = models.CharField(max_length=24, default=new_reference)
    refund_due = models.BooleanField(db_default=False)
    refund_tries = models.IntegerField(db_default=0)
    stripe_refund = models.CharField(max_length=60, db_default="", db_index=True)
    filing_due = models.BooleanField(db_default=False)

    class Meta:
        ordering = ["id"]

    @property
    def number(self) -> str:
        return f"CN-{self.pk:06}"
