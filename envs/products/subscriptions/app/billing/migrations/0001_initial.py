import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Invoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=12)),
                ("status", models.CharField(db_index=True, max_length=15)),
                ("collection", models.CharField(max_length=12)),
                ("issued_on", models.DateField()),
                ("due_on", models.DateField()),
                ("period_start", models.DateField(null=True)),
                ("period_end", models.DateField(null=True)),
                ("subtotal", models.IntegerField()),
                ("discount", models.IntegerField(db_default=0)),
                ("country", models.CharField(max_length=2)),
                ("tax_rate", models.IntegerField()),
                ("tax", models.IntegerField()),
                ("total", models.IntegerField()),
                ("credit_applied", models.IntegerField(db_default=0)),
                ("waived", models.IntegerField(db_default=0)),
                ("amount_due", models.IntegerField()),
                ("paid_on", models.DateField(null=True)),
                ("paid_by", models.CharField(db_default="", max_length=10)),
                ("written_off_on", models.DateField(null=True)),
                ("reference", models.CharField(db_default="", max_length=24)),
                ("stripe_invoice", models.CharField(db_default="", db_index=True, max_length=60)),
                ("pay_url", models.CharField(db_default="", max_length=500)),
                ("presented", models.BooleanField(db_default=False)),
                ("overdue_on", models.DateField(null=True)),
                ("next_attempt_on", models.DateField(null=True)),
                ("retry_requested", models.BooleanField(db_default=False)),
                ("effect", models.JSONField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invoices",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="InvoiceLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=12)),
                ("description", models.CharField(max_length=300)),
                ("quantity", models.BigIntegerField()),
                ("amount", models.IntegerField()),
                (
                    "invoice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="billing.invoice",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(db_default="standard", max_length=12)),
                ("status", models.CharField(db_index=True, max_length=12)),
                ("plan", models.CharField(max_length=20)),
                ("interval", models.CharField(max_length=10)),
                ("seats", models.IntegerField()),
                ("base_price", models.IntegerField()),
                ("seat_price", models.IntegerField()),
                ("included_seats", models.IntegerField()),
                ("year_months", models.IntegerField()),
                ("started_on", models.DateField()),
                ("period_start", models.DateField()),
                ("period_end", models.DateField()),
                ("cancel_at_period_end", models.BooleanField(db_default=False)),
                ("ended_on", models.DateField(null=True)),
                ("stripe_subscription", models.CharField(db_default="", max_length=60)),
                ("request_key", models.CharField(db_default="", max_length=255)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subscriptions",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="invoice",
            name="subscription",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="invoices",
                to="billing.subscription",
            ),
        ),
    ]
