"""This module notes the rows in which the system or its judge failed. They stay in the score."""

import re
from collections import Counter
from typing import Any

from validation.findings import Findings
from validation.questionsets.index import IndexEntry
from validation.questionsets.run import Run, note_each
from validation.questionsets.values import ERROR_VERDICT

JUDGE_FAILED = "Judge failed"  # This is shown as an item's kind of failure.
_ERROR_MESSAGE = re.compile(
    r"\W{0,4}(?:(?:[\w.]+ ?)?(?:error|exception)(?: ?[:\])>]|\W*$)|traceback \("
    r"|error[ _](?:code|generating|during|calling|in answer|occurred)|an error occurred"
    r"|(?:request )?timed out\W*$|timeout\W*$|failed to generate|generation failed)",
    re.I,
)
# A real answer may have such a word too, so it counts only in a text that many questions share.
_FAILURE_WORD = re.compile(r"error|\bfailed\b|timeout|timed out|rate.?limit|\bHTTP [45]\d\d", re.I)
_FEWEST_REPEATS = 5


def says_error(verdict: Any) -> bool:
    return type(verdict) is str and bool(ERROR_VERDICT.match(verdict))


def _is_error(answer: str, repeats: int) -> bool:
    is_repeated_failure = repeats >= _FEWEST_REPEATS and _FAILURE_WORD.search(answer[:200])
    return bool(is_repeated_failure or _ERROR_MESSAGE.match(answer[:80]))


def note_failures(run: Run, questions: dict[str, IndexEntry], findings: Findings) -> None:
    answers = [(item.id, given) for item in run.items for given in item.answers]
    repeats = Counter(given for _, given in set(answers))
    errors = [
        key
        for key, given in answers
        if _is_error(given, repeats[given]) and given.strip() not in questions[key]["gold"]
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
