from django.db import models

from accounts.models import Account


class SeatOrder(models.Model):
    """A call to POST /v1/seats."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="seat_orders")
    ref = models.CharField(max_length=200)
    seats = models.IntegerField()
    last_invoice_id = models.IntegerField(db_default=0)
    done = models.BooleanField(db_default=False)
    charged = models.CharField(max_length=20, db_default="")

    class Meta:
        unique_together = [("account", "ref")]
