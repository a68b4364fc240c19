from django.db import models

from accounts.models import Account
from billing.models import Invoice, Subscription


class Order(models.Model):
    UNPAID = "unpaid"
    ORDERED = "ordered"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"

    account = models.ForeignKey(Account, models.CASCADE, related_name="service_orders")
    subscription = models.ForeignKey(
        Subscription, models.SET_NULL, null=True, related_name="service_orders"
    )
    invoice = models.ForeignKey(Invoice, models.SET_NULL, null=True, related_name="+")
    code = models.CharField(max_length=30)
    name = models.CharField(max_length=200)
    quantity = models.IntegerField()
    amount = models.IntegerField()
    status = models.CharField(max_length=10)
    ordered_on = models.DateField()
    request_key = models.CharField(max_length=255, db_default="")

    class Meta:
        ordering = ["id"]
