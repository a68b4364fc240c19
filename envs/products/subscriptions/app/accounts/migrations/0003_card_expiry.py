from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_credit_ledger"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="card_stops_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="account",
            name="card_warned",
            field=models.BooleanField(db_default=False),
        ),
    ]
