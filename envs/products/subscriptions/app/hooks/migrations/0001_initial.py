from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="HandledEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stripe_event", models.CharField(max_length=80, unique=True)),
                ("type", models.CharField(max_length=80)),
                ("subject", models.CharField(max_length=120)),
                ("handled_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
