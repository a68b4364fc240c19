from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="subscription",
            name="anchor_day",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="next_interval",
            field=models.CharField(max_length=10, null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="next_plan",
            field=models.CharField(max_length=20, null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="next_seats",
            field=models.IntegerField(null=True),
        ),
    ]
