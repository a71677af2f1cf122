"""This module notes the rows in which the system or its judge failed. They stay in the score."""

import re
from typing import Any

from validation.findings import Findings
from validation.questionsets.index import IndexEntry
from validation.questionsets.run import Run, note_each

JUDGE_FAILED = "Judge failed"  # This is shown as an item's kind of failure.
_ERROR_MESSAGE = re.compile(
    r"\W{0,4}(?:(?:[\w.]+ ?)?(?:error|exception)(?: ?[:\])>]|\W*$)|traceback \("
    r"|error[ _](?:code|generating|during|calling|in answer|occurred)|an error occurred"
    r"|(?:request )?timed out\W*$|timeout\W*$|failed to generate|generation failed)",
    re.I,
)


def says_error(verdict: Any) -> bool:
    return type(verdict) is str and verdict.strip(" .[]").lower() == "error"


def note_failures(run: Run, questions: dict[str, IndexEntry], findings: Findings) -> None:
    answers = [(item.id, given) for item in run.items for given in item.answers]
    errors = [
        key
        for key, given in answers
        if _ERROR_MESSAGE.match(given[:80]) and given.strip() not in questions[key]["gold"]
    ]
    message = (
        f"An error message stands in place of {len(errors):,} of {len(answers):,} answers. "
        "Those questions stay in the score, which may therefore understate the system."
    )
    note_each(findings, errors, "answers_failed", message)

    rows = [(item.id, row) for item in run.items for row in item.passes or [item]]
    unjudged = [key for key, row in rows if row.extra.get("failure") == JUDGE_FAILED]
    message = (
        f"The judge failed on {len(unjudged):,} of {len(rows):,} answers, and left the verdict "
        "ERROR. Those verdicts count as wrong, so the score may understate the system."
    )
    note_each(findings, unjudged, "verdicts_failed", message)
