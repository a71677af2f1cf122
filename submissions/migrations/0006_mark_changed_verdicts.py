from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0004_drop_what_moved_to_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="tells_of_change",
            field=models.BooleanField(default=False),
        ),
    ]
