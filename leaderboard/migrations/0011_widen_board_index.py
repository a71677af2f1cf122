from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0010_add_teams"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="result",
            name="board",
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
