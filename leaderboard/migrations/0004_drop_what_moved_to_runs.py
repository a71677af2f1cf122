"""Drops the columns whose values have moved."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0003_fill_runs_and_questions"),
        ("submissions", "0003_fill_submitted_run"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="result",
            name="one_live_result_per_archive",
        ),
        migrations.RemoveConstraint(
            model_name="result",
            name="imported_once",
        ),
        migrations.RemoveField(
            model_name="result",
            name="memory",
        ),
        migrations.RemoveField(
            model_name="result",
            name="run_name",
        ),
        migrations.RemoveField(
            model_name="result",
            name="harness_version",
        ),
        migrations.RemoveField(
            model_name="result",
            name="method",
        ),
        migrations.RemoveField(
            model_name="result",
            name="link",
        ),
        migrations.RemoveField(
            model_name="result",
            name="declared",
        ),
        migrations.RemoveField(
            model_name="result",
            name="visibility",
        ),
        migrations.RemoveField(
            model_name="result",
            name="source",
        ),
        migrations.RemoveField(
            model_name="result",
            name="import_key",
        ),
        migrations.RemoveField(
            model_name="result",
            name="archive_sha256",
        ),
        migrations.RemoveField(
            model_name="result",
            name="run",
        ),
        migrations.RemoveField(
            model_name="result",
            name="evidence_public",
        ),
        migrations.RemoveField(
            model_name="result",
            name="placed_harness",
        ),
        migrations.RemoveField(
            model_name="result",
            name="harness_confirmed",
        ),
        migrations.RemoveField(
            model_name="result",
            name="lineage",
        ),
        migrations.RemoveField(
            model_name="result",
            name="memory_key",
        ),
        migrations.AlterField(
            model_name="result",
            name="scored_run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="leaderboard.run",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                fields=("scored_run", "release", "judge"), name="one_result_per_release_and_judge"
            ),
        ),
        migrations.RemoveField(
            model_name="outcomes",
            name="items",
        ),
        migrations.RemoveField(
            model_name="outcomes",
            name="lines",
        ),
    ]
