import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("billing_email", models.CharField(max_length=200)),
                ("country", models.CharField(max_length=2)),
                ("tax_id", models.CharField(db_default="", max_length=30)),
                ("tax_exempt", models.BooleanField(db_default=False)),
                ("created_on", models.DateField()),
                ("stripe_customer", models.CharField(db_default="", db_index=True, max_length=60)),
                ("stripe_email", models.CharField(db_default="", max_length=200)),
                ("card_id", models.CharField(db_default="", max_length=60)),
                ("card_brand", models.CharField(db_default="", max_length=30)),
                ("card_last4", models.CharField(db_default="", max_length=4)),
                ("card_exp_month", models.IntegerField(null=True)),
                ("card_exp_year", models.IntegerField(null=True)),
                ("opening_credit", models.IntegerField(db_default=0)),
                ("api_key", models.CharField(db_default="", max_length=60)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.CharField(max_length=200)),
                ("role", models.CharField(max_length=10)),
                ("token_hash", models.CharField(db_index=True, max_length=64)),
                ("joined_on", models.DateField()),
                ("removed_on", models.DateField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code_hash", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.member",
                    ),
                ),
            ],
        ),
    ]
