from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_card_expiry"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="guarantee_used",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="account",
            name="import_ref",
            field=models.CharField(db_default="", max_length=200),
        ),
    ]
