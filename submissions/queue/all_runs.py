"""Gives each system in one uploaded file a submission of its own. They share the receipt's link."""

import re
from copy import deepcopy

from leaderboard.models import Run, new_id
from leaderboard.runs.saving import save_run
from leaderboard.runs.transitions import OWNERS
from submissions.editing import SYSTEM
from submissions.models import Part, Submission
from submissions.models.submission import new_submission_id
from validation.report import Choice, Report

MOST_RUNS = 30  # Each one costs a validation, but no quota.
_ENDING = re.compile(r"(\.(zip|jsonl?|[ct]sv|txt|gz))+(?=:|$)", re.IGNORECASE)


def runs_to_split(submission: Submission, choices: list[Choice]) -> list[str]:
    """Return the keys of the file's runs, or none if they cannot all be scored."""
    keys = _run_keys(choices)
    is_whole = submission.of_same_upload().count() == 1
    run = submission.submitted_run
    is_open = run.visibility in OWNERS and not run.is_accepted and not run.copy_of_id
    return keys if is_whole and is_open and 1 < len(keys) <= MOST_RUNS else []


def why_too_many(choices: list[Choice]) -> str:
    """Return what to do about a file with too many runs to score together, or an empty string."""
    if len(_run_keys(choices)) <= MOST_RUNS:
        return ""
    return (
        f"The file holds more than {MOST_RUNS} runs, and one upload can score at most {MOST_RUNS}. "
        "Choose one of them, or upload a file that holds fewer."
    )


def _run_keys(choices: list[Choice]) -> list[str]:
    offered = [choice["options"] for choice in choices if choice["ask"] == "run"]
    return [option["value"] for options in offered for option in options]


def split(first: Submission, keys: list[str]) -> list[Submission]:
    """Return a saved submission for each key, starting with `first`. The caller queues them."""
    if first.replaces:
        SYSTEM.did(
            first, "It no longer replaces a run. Say on each system's page what that replaces."
        )
    first.replaces = None
    first.all_runs = True
    first.submitted_run.author_without_team = f"upload {first.submitted_run_id}"
    submissions = [first, *(_copy_of(first) for _ in keys[1:])]
    for submission, key in zip(submissions, keys, strict=True):
        submission.run = key
        submission.submitted_run.memory = name_by_file(key)
        save_run(submission.submitted_run)
        submission.save()
    # A later upload of the same file knows by this part that it must wait for all of these.
    for part in first.parts.filter(number=1):
        for other in submissions[1:]:
            Part.objects.create(submission=other, number=1, sha256=part.sha256)
    return submissions


def _copy_of(first: Submission) -> Submission:
    run = Run.objects.get(pk=first.submitted_run_id)
    run.pk = new_id()
    run.lineage = new_id()
    run.author_without_team = first.submitted_run.author_without_team
    other = deepcopy(first)
    other.pk = new_submission_id()
    other.file_of = first
    other.submitted_run = run
    return other


def name_by_file(key: str) -> str:
    name = _ENDING.sub("", key)[-120:]
    return name if any(map(str.isalnum, name)) else "Unnamed"


def name_by_own_field(submission: Submission, report: Report) -> None:
    """Take the name that the file gives its system, unless the submitter has chosen one."""
    run = submission.submitted_run
    stated = report.evidence.get("System", "")
    is_unnamed = run.memory == name_by_file(submission.run or submission.file_name)
    if submission.all_runs and is_unnamed and any(map(str.isalnum, stated)):
        run.memory = stated
