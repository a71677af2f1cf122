from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0005_add_blame_and_stored_bytes"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="tells_of_change",
            field=models.BooleanField(default=False),
        ),
    ]
