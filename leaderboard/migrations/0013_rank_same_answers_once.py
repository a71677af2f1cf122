"""The next start of the site fills `repeats`, as it derives every result's listing afresh."""

from django.apps.registry import Apps
from django.db import migrations, models


def keep_decisions(apps: Apps, schema_editor: object) -> None:
    """Until now, a maintainer let a removed run's answers stand by confirming the harness."""
    runs = apps.get_model("leaderboard", "Run").objects
    let_stand = runs.filter(same_answers_as__visibility="removed", harness_confirmed=True)
    let_stand.update(answers_cleared=True)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0012_mark_retired_cohorts")]

    operations = [
        migrations.AddField(
            model_name="result",
            name="repeats",
            field=models.CharField(
                blank=True, choices=[("ranked", "Ranked"), ("removed", "Removed")], max_length=10
            ),
        ),
        migrations.AddField(
            model_name="run", name="answers_cleared", field=models.BooleanField(default=False)
        ),
        migrations.RunPython(keep_decisions, migrations.RunPython.noop),
    ]
