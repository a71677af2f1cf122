"""These functions adapt released calls whose arguments or answers have since changed.

Only `memboard_compat.moved` refers to this module.
"""

from dataclasses import asdict, fields
from typing import Any

from leaderboard.board_lock import board_locked
from leaderboard.models import Description, Release
from leaderboard.runs import transitions
from submissions.actions import by_submitter
from submissions.details import Details
from submissions.editing import save_with_run
from submissions.form.fields import DescriptionForm
from submissions.models import Submission
from submissions.queue import verdicts
from submissions.uploads.protocol import create_submission
from validation.report import Report

DESCRIPTIVE = ("memory", "run_name", "harness_version", "method", "link", "contact")
Values = dict[str, Any]  # The keys are the old fields of a submission.


class DescriptionFormWithValues(DescriptionForm):
    def values(self) -> Values:
        details = self.details()
        values = {**asdict(details.description), "contact": details.contact}
        if details.replaces:
            values["replaces"] = details.replaces
        return values


def _as_details(values: Values) -> Details:
    names = [field.name for field in fields(Description) if field.name in values]
    description = Description(**{"memory": "", **{name: values[name] for name in names}})
    return Details(description, values.get("contact", ""), values.get("replaces"))


def create(release: Release, address: str, size: int, **fields: Any) -> tuple[Submission, str]:
    file_name = fields.get("file_name", "")
    run_key = fields.get("run", "")
    return create_submission(release, address, size, _as_details(fields), file_name, run_key)


def correct(submission: Submission, values: Values) -> None:
    stored = Submission.objects.get(pk=submission.pk)
    kept = {**asdict(stored.submitted_run.description), "contact": stored.contact}
    by_submitter.correct(submission, _as_details(kept | values))


def needs_review(submission: Submission) -> bool:
    return transitions.needs_review(submission.submitted_run)


def apply_report(submission: Submission, report: Report) -> None:
    with board_locked():
        verdicts.apply_report(submission, report)


def save(submission: Submission) -> None:
    with board_locked():
        save_with_run(submission)
