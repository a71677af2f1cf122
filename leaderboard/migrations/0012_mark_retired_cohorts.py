from django.apps.registry import Apps
from django.db import migrations, models


def mark_retired(apps: Apps, schema_editor: object) -> None:
    retired = apps.get_model("leaderboard", "Judge").objects.filter(is_current=False)
    cohorts = apps.get_model("leaderboard", "Cohort").objects
    cohorts.filter(judge__in=retired.values("pk")).update(is_retired=True)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0011_widen_board_index")]

    operations = [
        migrations.AddField(
            model_name="cohort", name="is_retired", field=models.BooleanField(default=False)
        ),
        migrations.RunPython(mark_retired, migrations.RunPython.noop),
    ]
