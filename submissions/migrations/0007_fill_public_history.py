"""Reads from timelines and the admin's log what runs now record of their own history."""

from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import Count

OF_THE_PORTAL = (
    "The upload was abandoned, and has expired.",
    "The store no longer had the upload.",
    "Its archive was deleted at the end of its retention.",
)
ENDINGS = {"withdrawn": "Withdrew the run.", "removed": "Removed it."}
PUBLISHED = "Reviewed and published it."


def credit_the_portal(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("submissions", "Event").objects
    events.filter(actor="", text__in=OF_THE_PORTAL).update(actor="the portal")


def record_absences(apps: Any, schema_editor: Any) -> None:
    """When each run that is off the board left it, and as far as can be told, if it was on it."""
    submissions = apps.get_model("submissions", "Submission").objects
    absent = submissions.exclude(submitted_run__visibility="public").select_related("submitted_run")
    for submission in list(absent):
        run = submission.submitted_run
        if ending := submission.events.filter(text=ENDINGS.get(run.visibility, "")).last():
            run.ended_at = ending.at
        was_published = submission.events.filter(text=PUBLISHED).exists()
        needed_no_review = run.visibility != "held" and not settings.HOLD_FOR_REVIEW
        run.was_public = run.results.exists() and (was_published or needed_no_review)
        if run.was_public and run.visibility == "removed":
            run.was_reviewed = True  # so that restoring it does not hold it
        run.save()


def mark_maintainers_links(apps: Any, schema_editor: Any) -> None:
    """A submitter may undo only their own."""
    runs = apps.get_model("leaderboard", "Run").objects
    log = apps.get_model("admin", "LogEntry").objects.filter(change_message__startswith="Linked ")
    logged = runs.filter(results__in=log.values("object_id"))
    shared = runs.values("lineage").annotate(size=Count("pk")).filter(size__gt=1)
    for suspects in (logged, runs.filter(origin="published")):
        lineages = suspects.filter(lineage__in=shared.values("lineage")).values("lineage")
        runs.filter(lineage__in=lineages).update(linked_by_maintainer=True)


def drop_file_names_from_notes(apps: Any, schema_editor: Any) -> None:
    Result = apps.get_model("leaderboard", "Result")
    noted = Result.objects.filter(note_count__gt=0).exclude(scored_run__submission=None)
    for key, file_name in list(noted.values_list("pk", "scored_run__submission__file_name")):
        result = Result.objects.defer("summary").get(pk=key)
        for note in result.notes:
            note["where"] = without_name(note["where"], file_name)
            note["examples"] = [without_name(where, file_name) for where in note["examples"]]
        result.save(update_fields=["notes"])


def without_name(where: str, file_name: str) -> str:
    rest = where.removeprefix(file_name)
    return where if rest == where or rest[:1].isalnum() else f"the file{rest}"


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("leaderboard", "0006_fill_public_history"),
        ("submissions", "0006_mark_changed_verdicts"),
    ]

    operations = [
        migrations.RunPython(credit_the_portal),
        migrations.RunPython(record_absences),
        migrations.RunPython(mark_maintainers_links),
        migrations.RunPython(drop_file_names_from_notes),
    ]
