from django.db import models

from billing.models import Subscription


class Item(models.Model):
    """An add-on of one subscription. `price` is for one unit and one month."""

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="addon_items")
    code = models.CharField(max_length=20)
    quantity = models.IntegerField()
    price = models.IntegerField()
    next_quantity = models.IntegerField(null=True)

    class Meta:
        ordering = ["code"]
        unique_together = [("subscription", "code")]

    @property
    def quantity_after_renewal(self) -> int:
        return self.quantity if self.next_quantity is None else self.next_quantity
