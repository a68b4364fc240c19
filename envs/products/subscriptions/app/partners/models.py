from django.db import models

from accounts.models import Account
from billing.models import Invoice


class Partner(models.Model):
    name = models.CharField(max_length=200)
    percent = models.IntegerField()
    token_hash = models.CharField(max_length=64, db_index=True)

    class Meta:
        ordering = ["id"]


class Assignment(models.Model):
    account = models.OneToOneField(Account, models.CASCADE, related_name="assignment")
    partner = models.ForeignKey(Partner, models.CASCADE, related_name="assignments")
    since = models.DateField()
    until = models.DateField()


class Entry(models.Model):
    COMMISSION = "commission"
    REVERSAL = "reversal"
    PAYOUT = "payout"

    partner = models.ForeignKey(Partner, models.CASCADE, related_name="entries")
    type = models.CharField(max_length=12)
    amount = models.IntegerField()
    invoice = models.ForeignKey(Invoice, models.CASCADE, null=True, related_name="partner_entries")
    on = models.DateField()
    request_key = models.CharField(max_length=255, db_default="")

    class Meta:
        ordering = ["id"]
