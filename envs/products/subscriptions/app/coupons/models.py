from django.db import models

from accounts.models import Account
from billing.models import Subscription


class Coupon(models.Model):
    code = models.CharField(max_length=30, unique=True)
    percent = models.IntegerField(null=True)
    amount = models.IntegerField(null=True)
    periods = models.IntegerField(null=True)
    plans = models.JSONField(null=True)
    max_redemptions = models.IntegerField(null=True)
    expires_on = models.DateField(null=True)
    active = models.BooleanField(db_default=True)

    class Meta:
        ordering = ["id"]


class Redemption(models.Model):
    coupon = models.ForeignKey(Coupon, models.CASCADE, related_name="redemptions")
    account = models.ForeignKey(Account, models.CASCADE, related_name="redemptions")
    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="redemptions")
    redeemed_on = models.DateField()
    periods_left = models.IntegerField(null=True)
    last_period_start = models.DateField(null=True)

    class Meta:
        ordering = ["id"]
        unique_together = [("coupon", "account")]
