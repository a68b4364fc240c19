import django.db.models.deletion
from django.db import migrations, models

import core.tokens


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0004_imports_and_guarantee"),
    ]

    operations = [
        migrations.CreateModel(
            name="TopUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.IntegerField()),
                ("bonus", models.IntegerField()),
                ("bonus_withdrawn", models.BooleanField(db_default=False)),
                ("payment_intent", models.CharField(db_default="", db_index=True, max_length=60)),
                ("tried_on", models.DateField()),
                ("paid_on", models.DateField(null=True)),
                ("request_key", models.CharField(db_default="", max_length=255)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topups",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "verbose_name": "top-up",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TopUpRefund",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.IntegerField()),
                ("on", models.DateField()),
                ("reference", models.CharField(default=core.tokens.new_reference, max_length=24)),
                ("stripe_refund", models.CharField(db_default="", max_length=60)),
                ("failed", models.BooleanField(db_default=False)),
                (
                    "topup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refunds",
                        to="topups.topup",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
