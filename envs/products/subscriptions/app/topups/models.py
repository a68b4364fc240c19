from django.db import models

from accounts.models import Account
from core.tokens import new_reference


class TopUp(models.Model):
    """It is pending until `paid_on` is set, and is deleted if the card is declined."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="topups")
    amount = models.IntegerField()
    bonus = models.IntegerField()
    bonus_withdrawn = models.BooleanField(db_default=False)
    payment_intent = models.CharField(max_length=60, db_default="", db_index=True)
    tried_on = models.DateField()
    paid_on = models.DateField(null=True)
    request_key = models.CharField(max_length=255, db_default="")

    class Meta:
        ordering = ["id"]
        verbose_name = "top-up"

    @property
    def refunded(self) -> int:
        return sum(refund.amount for refund in self.refunds.all() if not refund.failed)


class TopUpRefund(models.Model):
    topup = models.ForeignKey(TopUp, models.CASCADE, related_name="refunds")
    amount = models.IntegerField()
    on = models.DateField()
    reference = models.CharField(max_length=24, default=new_reference)
    stripe_refund = models.CharField(max_length=60, db_default="")
    failed = models.BooleanField(db_default=False)

    class Meta:
        ordering = ["id"]
