from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0021_add_snapshots"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="result",
            name="board",
        ),
        migrations.AddField(
            model_name="result",
            name="effective_items",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                condition=models.Q(("is_listed", True)),
                fields=[
                    "cohort",
                    "is_ranked",
                    "score",
                    "items",
                    "effective_items",
                    "cost",
                    "median_latency",
                    "trust",
                    "id",
                    "scored_run",
                    "created_at",
                    "is_listed",
                ],
                name="board",
            ),
        ),
    ]
