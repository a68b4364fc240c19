import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("billing", "0004_repricing_and_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="Contract",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.IntegerField()),
                ("opening_amount", models.IntegerField()),
                ("instalments", models.IntegerField()),
                ("po_number", models.CharField(db_default="", max_length=200)),
                ("term_start", models.DateField()),
                ("term_end", models.DateField()),
                ("ends_on", models.DateField(null=True)),
                (
                    "subscription",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contract",
                        to="billing.subscription",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
