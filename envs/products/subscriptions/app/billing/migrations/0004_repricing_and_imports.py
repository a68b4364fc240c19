from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0003_credit_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="subscription",
            name="cycle_start",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="new_base_price",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="new_price_from",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="new_seat_price",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="stripe_cancel_due",
            field=models.BooleanField(db_default=False),
        ),
    ]
