"""A team that ended while it was starting an upload could leave that private run with no team.

Such a run is withdrawn, as the other private runs of its team were.
"""

from typing import Any

from django.db import migrations
from django.utils import timezone


def withdraw_runs(apps: Any, schema_editor: Any) -> None:
    Submission = apps.get_model("submissions", "Submission")
    now = timezone.now()
    left = Submission.objects.filter(submitted_run__visibility="private", submitted_run__team=None)
    for submission in list(left.select_related("submitted_run")):
        run = submission.submitted_run
        run.visibility = "withdrawn"
        run.ended_at = now
        run.save(update_fields=("visibility", "ended_at"))
        if submission.upload == "expired":
            continue  # its team's ending cancelled it, and its timeline says so
        if submission.upload == "uploading":
            submission.upload = "expired"
            submission.purged_at = now
        submission.active_at = now
        submission.save(update_fields=("upload", "purged_at", "active_at"))
        submission.events.create(actor="the portal", text="Its team has ended.")


class Migration(migrations.Migration):
    dependencies = [("submissions", "0013_add_gate_state")]

    operations = [migrations.RunPython(withdraw_runs, migrations.RunPython.noop)]
