from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField()),
                ("accounts", models.IntegerField()),
                ("skipped", models.IntegerField()),
                ("failed", models.JSONField()),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
