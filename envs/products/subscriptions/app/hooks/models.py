from django.db import models


class HandledEvent(models.Model):
    stripe_event = models.CharField(max_length=80, unique=True)
    type = models.CharField(max_length=80)
    subject = models.CharField(max_length=120)
    handled_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
