from django.db import models

from accounts.models import Account


class Mail(models.Model):
    """The mail relay picks these up. `occasion` tells apart those that are sent only once."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="mail")
    to = models.CharField(max_length=200)
    kind = models.CharField(max_length=30)
    subject = models.CharField(max_length=300)
    body = models.TextField()
    amount = models.IntegerField(null=True)
    on = models.DateField()
    occasion = models.CharField(max_length=100, db_default="")

    class Meta:
        ordering = ["id"]
