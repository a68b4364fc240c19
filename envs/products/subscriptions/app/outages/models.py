from django.db import models

from accounts.models import Account


class Outage(models.Model):
    ref = models.CharField(max_length=200, unique=True)
    day = models.DateField()
    minutes = models.IntegerField()
    percent = models.IntegerField()
    withdrawn = models.BooleanField(db_default=False)

    class Meta:
        ordering = ["id"]


class OutageCredit(models.Model):
    outage = models.ForeignKey(Outage, models.CASCADE, related_name="credits")
    account = models.ForeignKey(Account, models.CASCADE, related_name="outage_credits")
    amount = models.IntegerField()

    class Meta:
        ordering = ["account_id"]
