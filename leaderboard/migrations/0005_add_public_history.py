import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0004_drop_what_moved_to_runs"),
        ("submissions", "0004_drop_what_moved_to_runs"),
    ]

    operations = [
        migrations.CreateModel(
            name="PublicName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("memory", models.CharField(max_length=120)),
                ("run_name", models.CharField(blank=True, max_length=120)),
                ("declared", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ("pk",),
                "default_permissions": (),
            },
        ),
        migrations.AlterModelOptions(
            name="cohort",
            options={"ordering": ("is_subset", "kind", "label", "id")},
        ),
        migrations.RemoveConstraint(
            model_name="run",
            name="one_live_run_per_archive",
        ),
        migrations.AddField(
            model_name="cohort",
            name="is_subset",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="result",
            name="metrics",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="result",
            name="note_count",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="result",
            name="questions",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="ended_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="field_map",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="run",
            name="former_name",
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name="run",
            name="generation",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="is_sample",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="is_unfinished",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="linked_by_maintainer",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="was_public",
            field=models.BooleanField(default=False),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("archive_sha256", ""), _negated=True),
                    models.Q(("visibility", "withdrawn"), _negated=True),
                    ("is_sample", False),
                ),
                fields=("release", "archive_sha256", "key_in_archive"),
                name="one_live_run_per_archive",
            ),
        ),
        migrations.AddField(
            model_name="publicname",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="public_names",
                to="leaderboard.run",
            ),
        ),
    ]
