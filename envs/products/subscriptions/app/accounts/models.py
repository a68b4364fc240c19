from django.db import models

OWNER = "owner"
ADMIN = "admin"
BILLING = "billing"
MEMBER = "member"


class Account(models.Model):
    name = models.CharField(max_length=200)
    billing_email = models.CharField(max_length=200)
    country = models.CharField(max_length=2)
    tax_id = models.CharField(max_length=30, db_default="")
    tax_exempt = models.BooleanField(db_default=False)
    created_on = models.DateField()

    stripe_customer = models.CharField(max_length=60, db_default="", db_index=True)
    stripe_email = models.CharField(max_length=200, db_default="")
    card_id = models.CharField(max_length=60, db_default="")
    card_brand = models.CharField(max_length=30, db_default="")
    card_last4 = models.CharField(max_length=4, db_default="")
    card_exp_month = models.IntegerField(null=True)
    card_exp_year = models.IntegerField(null=True)
    card_stops_on = models.DateField(null=True)
    card_warned = models.BooleanField(db_default=False)

    opening_credit = models.IntegerField(db_default=0)
    api_key = models.CharField(max_length=60, db_default="")
    import_ref = models.CharField(max_length=200, db_default="")
    guarantee_used = models.BooleanField(db_default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class MemberQuerySet(models.QuerySet):
    def current(self) -> "MemberQuerySet":
        return self.filter(removed_on=None)


class Member(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="members")
    email = models.CharField(max_length=200)
    role = models.CharField(max_length=10)
    token_hash = models.CharField(max_length=64, db_index=True)
    joined_on = models.DateField()
    removed_on = models.DateField(null=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.email


class SignInLink(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    code_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class CreditEntry(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="credit_entries")
    amount = models.IntegerField()
    reason = models.CharField(max_length=200)
    on = models.DateField()
    request_key = models.CharField(max_length=255, db_default="")

    class Meta:
        ordering = ["id"]
