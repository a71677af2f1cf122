"""Saving a description from a page that was opened before another tab saved its own changes."""

from collections.abc import Mapping

from submissions.form.fields import DescriptionForm
from submissions.models import Submission
from validation.text import show

WAS = "was_"  # before a field's name, for the value that the page was opened with


def merged_form(submission: Submission, posted: Mapping[str, str]) -> DescriptionForm:
    """A field that this page left alone keeps what is stored. If both changed it, it says so."""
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
        form.add_error(name, f"It was saved as {meanwhile} meanwhile. Save again to use yours.")
    return form


def _same(one: str, other: str) -> bool:
    """Browsers rewrite line ends."""
    return one.splitlines() == other.splitlines()
