from django.db import models

from accounts.models import Account
from billing.models import Subscription


class Report(models.Model):
    """Units that the product has told us of."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="usage_reports")
    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="usage_reports")
    ref = models.CharField(max_length=200)
    units = models.BigIntegerField()
    on = models.DateField()

    class Meta:
        ordering = ["id"]
        unique_together = [("account", "ref")]


class Cap(models.Model):
    account = models.OneToOneField(Account, models.CASCADE, related_name="+")
    amount = models.IntegerField()
