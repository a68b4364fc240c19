from django.db import models


class Run(models.Model):
    """A billing run that found something to do."""

    started_at = models.DateTimeField()
    finished_at = models.DateTimeField()
    accounts = models.IntegerField()
    skipped = models.IntegerField()
    failed = models.JSONField()

    class Meta:
        ordering = ["id"]
