from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0016_repair_impossible_rows"),
    ]

    operations = [
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("is_ranked", False),
                    models.Q(("is_listed", True), ("repeats", "")),
                    _connector="OR",
                ),
                name="ranked_result_is_listed_and_no_repeat",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("kept_private", False), models.Q(("visibility", "private"), _negated=True)
                    ),
                    models.Q(
                        ("kept_private", True),
                        ("visibility__in", ("private", "withdrawn")),
                        ("was_public", False),
                    ),
                    _connector="OR",
                ),
                name="run_is_private_or_not",
            ),
        ),
    ]
