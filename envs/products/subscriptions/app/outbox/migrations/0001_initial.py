import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Mail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("to", models.CharField(max_length=200)),
                ("kind", models.CharField(max_length=30)),
                ("subject", models.CharField(max_length=300)),
                ("body", models.TextField()),
                ("amount", models.IntegerField(null=True)),
                ("on", models.DateField()),
                ("occasion", models.CharField(db_default="", max_length=100)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
