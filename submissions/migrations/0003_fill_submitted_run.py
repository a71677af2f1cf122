"""Moves each submission's description and visibility to its run, which it may have to get first."""

from typing import Any

from django.db import migrations

from leaderboard.spelling import spelling_key

MOVED = (
    "memory",
    "run_name",
    "harness_version",
    "method",
    "link",
    "declared",
    "visibility",
    "removal_reason",
    "was_reviewed",
    "duplicate_of_id",
)


def fill_submitted_runs(apps: Any, schema_editor: Any) -> None:
    Run = apps.get_model("leaderboard", "Run")
    Submission = apps.get_model("submissions", "Submission")
    for submission in list(Submission.objects.all()):
        if submission.result_id:
            run = Run.objects.get(results=submission.result_id)
        else:
            run = Run(release_id=submission.release_id, origin="uploaded")
        for name in MOVED:
            setattr(run, name, getattr(submission, name))
        run.memory_key = spelling_key(run.memory)
        run.save()
        Submission.objects.filter(pk=submission.pk).update(submitted_run=run)


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0003_fill_runs_and_questions"),
        ("submissions", "0002_add_submitted_run"),
    ]

    operations = [migrations.RunPython(fill_submitted_runs)]
