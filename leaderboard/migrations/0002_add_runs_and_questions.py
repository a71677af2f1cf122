"""Adds tables and columns. Filling them is a step apart, as PostgreSQL requires."""

import django.db.models.deletion
from django.db import migrations, models

import leaderboard.models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=leaderboard.models.new_id,
                        editable=False,
                        max_length=12,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="leaderboard.release",
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("uploaded", "Uploaded"), ("published", "Published elsewhere")],
                        max_length=10,
                    ),
                ),
                ("memory", models.CharField(max_length=120)),
                ("memory_key", models.TextField(db_index=True, editable=False)),
                ("run_name", models.CharField(blank=True, max_length=120)),
                ("harness_version", models.CharField(blank=True, max_length=60)),
                ("method", models.TextField(blank=True)),
                ("link", models.URLField(blank=True, max_length=500)),
                ("declared", models.JSONField(default=dict)),
                ("archive_sha256", models.CharField(blank=True, max_length=64)),
                ("key_in_archive", models.CharField(blank=True, max_length=200)),
                ("evidence_public", models.BooleanField(default=False)),
                (
                    "duplicate_of",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="leaderboard.result",
                    ),
                ),
                ("source", models.TextField(blank=True)),
                ("import_key", models.CharField(blank=True, max_length=64)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("held", "Held"),
                            ("withdrawn", "Withdrawn"),
                            ("removed", "Removed"),
                        ],
                        default="public",
                        max_length=10,
                    ),
                ),
                ("removal_reason", models.TextField(blank=True)),
                ("was_reviewed", models.BooleanField(default=False)),
                ("harness_confirmed", models.BooleanField(default=False)),
                (
                    "corrected_harness",
                    models.CharField(
                        blank=True, help_text="Counts in place of the declared one.", max_length=120
                    ),
                ),
                (
                    "lineage",
                    models.CharField(
                        db_index=True, default=leaderboard.models.new_id, max_length=12
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(
                            models.Q(("archive_sha256", ""), _negated=True),
                            models.Q(("visibility", "withdrawn"), _negated=True),
                        ),
                        fields=("release", "archive_sha256", "key_in_archive"),
                        name="one_live_run_per_archive",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("origin", "published")),
                        fields=("import_key",),
                        name="run_imported_once",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="leaderboard.release",
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("key", models.TextField()),
                ("group", models.TextField()),
                ("text", models.TextField(blank=True)),
                ("gold", models.TextField(blank=True)),
            ],
            options={
                "ordering": ("position",),
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("release", "position"), name="question_position"
                    ),
                    models.UniqueConstraint(fields=("release", "key"), name="question_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReleaseFiles",
            fields=[
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="files",
                        serialize=False,
                        to="leaderboard.release",
                    ),
                ),
                ("packed", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="EvidenceBlock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence_blocks",
                        to="leaderboard.result",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("compressed_json", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("result", "number"), name="evidence_block")
                ],
            },
        ),
        migrations.AddField(
            model_name="result",
            name="scored_run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="leaderboard.run",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="judge",
            field=models.CharField(
                blank=True, help_text="Empty where the run's own verdicts count.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="releaseindex",
            name="compiler",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="outcomes",
            name="marks",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="outcomes",
            name="kinds",
            field=models.JSONField(default=list),
            preserve_default=False,
        ),
        migrations.RenameField(
            model_name="cohort",
            old_name="standing",
            new_name="kind",
        ),
        migrations.AlterModelOptions(
            name="cohort",
            options={"ordering": ("kind", "label", "id")},
        ),
    ]
