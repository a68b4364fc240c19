from django.db import models

from billing.models import Subscription


class Pause(models.Model):
    WAITING = "waiting"
    RUNNING = "running"
    OVER = "over"

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="pauses")
    state = models.CharField(max_length=10)
    starts_on = models.DateField()
    resumes_on = models.DateField()

    class Meta:
        ordering = ["id"]
