import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SeatOrder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ref", models.CharField(max_length=200)),
                ("seats", models.IntegerField()),
                ("last_invoice_id", models.IntegerField(db_default=0)),
                ("done", models.BooleanField(db_default=False)),
                ("charged", models.CharField(db_default="", max_length=20)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seat_orders",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "unique_together": {("account", "ref")},
            },
        ),
    ]
