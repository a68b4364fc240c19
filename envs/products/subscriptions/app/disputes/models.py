from django.db import models

from accounts.models import Account
from billing.models import Invoice


class Dispute(models.Model):
    OPEN = "open"
    WON = "won"
    LOST = "lost"

    account = models.ForeignKey(Account, models.CASCADE, related_name="disputes")
    invoice = models.ForeignKey(Invoice, models.SET_NULL, null=True, related_name="disputes")
    stripe_dispute = models.CharField(max_length=60, unique=True)
    payment_intent = models.CharField(max_length=60, db_index=True)
    amount = models.IntegerField()
    reason = models.CharField(max_length=60)
    status = models.CharField(max_length=10)
    opened_on = models.DateField()
    respond_by = models.DateField(null=True)
    closed_on = models.DateField(null=True)
    has_evidence = models.BooleanField(db_default=False)
    needs_action = models.BooleanField(db_default=False)

    class Meta:
        ordering = ["id"]
