"""Merges a description with the changes that another tab saved after this page was opened."""

from collections.abc import Mapping

from submissions.form.fields import DescriptionForm
from submissions.models import Submission
from validation.text import show

WAS = "was_"  # A field with this prefix holds the value that the page was opened with.


def merged_form(submission: Submission, posted: Mapping[str, str]) -> DescriptionForm:
    """Build a form of only this page's changes, with an error where both tabs changed a field."""
    blank = DescriptionForm(submission.release, editing=submission)
    values = dict(blank.initial)
    clashes = []
    for name in blank.fields:
        stored = values.get(name, "")
        was = posted.get(WAS + name, stored)
        if name not in posted or _same(posted[name], was):
            continue
        values[name] = posted[name]
        if not _same(stored, was) and not _same(stored, posted[name]):
            clashes.append(name)
    form = DescriptionForm(submission.release, values, editing=submission)
    for name in clashes:
        meanwhile = show(blank.initial.get(name, ""))
        form.add_error(
            name,
            f"This was changed to {meanwhile} after you opened the page. Save again to use yours.",
        )
    return form


def _same(one: str, other: str) -> bool:
    """Compare without line ends, which browsers rewrite."""
    return one.splitlines() == other.splitlines()
