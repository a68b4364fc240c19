from django.db import models

from accounts.models import Account
from billing.models import Invoice


class Code(models.Model):
    account = models.OneToOneField(Account, models.CASCADE, related_name="+")
    code = models.CharField(max_length=20, unique=True)


class Referral(models.Model):
    WAITING = "waiting"
    REWARDED = "rewarded"
    FORFEITED = "forfeited"
    REVERSED = "reversed"

    referrer = models.ForeignKey(Account, models.CASCADE, related_name="referrals_made")
    account = models.OneToOneField(Account, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10)
    invoice = models.ForeignKey(Invoice, models.SET_NULL, null=True, related_name="+")
    decide_on = models.DateField(null=True)
    decided_on = models.DateField(null=True)
    reward = models.IntegerField(db_default=0)

    class Meta:
        ordering = ["id"]
