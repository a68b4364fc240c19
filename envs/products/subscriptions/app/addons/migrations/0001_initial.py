import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("billing", "0004_repricing_and_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=20)),
                ("quantity", models.IntegerField()),
                ("price", models.IntegerField()),
                ("next_quantity", models.IntegerField(null=True)),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="addon_items",
                        to="billing.subscription",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "unique_together": {("subscription", "code")},
            },
        ),
    ]
