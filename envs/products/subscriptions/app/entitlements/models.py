from django.db import models

from accounts.models import Account


class Grant(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="grants")
    feature = models.CharField(max_length=40)
    until = models.DateField()
    granted_by = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
