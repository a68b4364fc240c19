from django.db import models

from billing.models import Subscription


class Contract(models.Model):
    subscription = models.OneToOneField(Subscription, models.CASCADE, related_name="contract")
    amount = models.IntegerField()
    opening_amount = models.IntegerField()
    instalments = models.IntegerField()
    po_number = models.CharField(max_length=200, db_default="")
    term_start = models.DateField()
    term_end = models.DateField()
    ends_on = models.DateField(null=True)

    class Meta:
        ordering = ["id"]

    @property
    def months_apart(self) -> int:
        return 12 // self.instalments
