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
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stripe_dispute", models.CharField(max_length=60, unique=True)),
                ("payment_intent", models.CharField(db_index=True, max_length=60)),
                ("amount", models.IntegerField()),
                ("reason", models.CharField(max_length=60)),
                ("status", models.CharField(max_length=10)),
                ("opened_on", models.DateField()),
                ("respond_by", models.DateField(null=True)),
                ("closed_on", models.DateField(null=True)),
                ("has_evidence", models.BooleanField(db_default=False)),
                ("needs_action", models.BooleanField(db_default=False)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="disputes",
                        to="accounts.account",
                    ),
                ),
                (
                    "invoice",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="disputes",
                        to="billing.invoice",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
