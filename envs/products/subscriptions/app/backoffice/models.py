from django.db import models

FINANCE = "finance"
SUPPORT = "support"


class StaffUser(models.Model):
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=10)
    token_hash = models.CharField(max_length=64, db_index=True)
    removed_on = models.DateField(null=True)

    class Meta:
        ordering = ["id"]

    @property
    def is_finance(self) -> bool:
        return self.role == FINANCE


class AuditEntry(models.Model):
    """A staff request that changed something."""

    at = models.DateTimeField()
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=60)
    path = models.CharField(max_length=300)

    class Meta:
        ordering = ["id"]
