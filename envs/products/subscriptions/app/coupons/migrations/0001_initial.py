import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0004_imports_and_guarantee"),
        ("billing", "0004_repricing_and_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="Coupon",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=30, unique=True)),
                ("percent", models.IntegerField(null=True)),
                ("amount", models.IntegerField(null=True)),
                ("periods", models.IntegerField(null=True)),
                ("plans", models.JSONField(null=True)),
                ("max_redemptions", models.IntegerField(null=True)),
                ("expires_on", models.DateField(null=True)),
                ("active", models.BooleanField(db_default=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Redemption",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("redeemed_on", models.DateField()),
                ("periods_left", models.IntegerField(null=True)),
                ("last_period_start", models.DateField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="redemptions",
                        to="accounts.account",
                    ),
                ),
                (
                    "coupon",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="redemptions",
                        to="coupons.coupon",
                    ),
                ),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="redemptions",
                        to="billing.subscription",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "unique_together": {("coupon", "account")},
            },
        ),
    ]
