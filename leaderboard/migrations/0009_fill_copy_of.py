from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill(apps: Any, schema_editor: Any) -> None:
    original = apps.get_model("leaderboard", "Result").objects.filter(pk=OuterRef("duplicate_of"))
    duplicates = apps.get_model("leaderboard", "Run").objects.exclude(duplicate_of=None)
    duplicates.update(copy_of=Subquery(original.values("scored_run")))


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0008_link_runs_by_content"),
        ("submissions", "0007_fill_public_history"),  # by which a run knows what it duplicates
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
