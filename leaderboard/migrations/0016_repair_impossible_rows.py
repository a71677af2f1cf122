"""Repairs the rows that the next migration's constraints forbid. No repair makes a run more public.

This is a migration of its own, because PostgreSQL alters no table that has triggers pending.
"""

from django.apps.registry import Apps
from django.db import migrations


def repair(apps: Apps, schema_editor: object) -> None:
    runs = apps.get_model("leaderboard", "Run").objects
    runs.filter(visibility="private").update(kept_private=True)
    kept_private = runs.filter(kept_private=True)
    kept_private.filter(visibility__in=("public", "held")).update(visibility="private")
    # If it were private, its team could publish it and so undo the removal.
    kept_private.filter(visibility="removed").update(visibility="withdrawn")
    kept_private.update(was_public=False)

    results = apps.get_model("leaderboard", "Result").objects
    results.exclude(scored_run__visibility="public").update(is_listed=False)
    results.filter(is_listed=False).update(is_ranked=False)
    results.exclude(repeats="").update(is_ranked=False)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0015_carry_reports")]

    operations = [migrations.RunPython(repair, migrations.RunPython.noop)]
