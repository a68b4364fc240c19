import django.db.models.deletion
from django.db import migrations, models

import core.tokens


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0002_billing_day_and_schedules"),
    ]

    operations = [
        migrations.AddField(
            model_name="invoice",
            name="payment_intent",
            field=models.CharField(db_default="", db_index=True, max_length=60),
        ),
        migrations.CreateModel(
            name="CreditNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.IntegerField()),
                ("tax", models.IntegerField()),
                ("refunded", models.IntegerField()),
                ("credited", models.IntegerField()),
                ("reason", models.CharField(max_length=200)),
                ("issued_on", models.DateField()),
                ("request_key", models.CharField(db_default="", max_length=255)),
                ("reference", models.CharField(default=core.tokens.new_reference, max_length=24)),
                ("refund_due", models.BooleanField(db_default=False)),
                ("refund_tries", models.IntegerField(db_default=0)),
                ("stripe_refund", models.CharField(db_default="", db_index=True, max_length=60)),
                ("filing_due", models.BooleanField(db_default=False)),
                (
                    "invoice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="credit_notes",
                        to="billing.invoice",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
