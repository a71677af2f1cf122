"""Drops the columns whose values have moved."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0003_fill_submitted_run"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="submission",
            name="memory",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="run_name",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="harness_version",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="method",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="link",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="declared",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="visibility",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="removal_reason",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="was_reviewed",
        ),
        migrations.RemoveField(
            model_name="submission",
            name="result",
        ),
        migrations.RemoveField(model_name="submission", name="duplicate_of"),
        migrations.AlterField(
            model_name="submission",
            name="submitted_run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="submission",
                to="leaderboard.run",
            ),
        ),
    ]
