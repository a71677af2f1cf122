"""This module screens a run, and writes the note that gives the evidence."""

import re
from functools import lru_cache
from typing import NamedTuple

from validation.findings import Place
from validation.questionsets.index import IndexEntry
from validation.questionsets.screen.chance import exceeds
from validation.questionsets.screen.sorting import Count, Counts, Sorter
from validation.report import JudgeCase, Screen
from validation.text import counted

# These are the highest shares that are taken as usual. In 44 public runs, judges credited at most
# 47% of the answers that share no word with the gold, and few refusals.
USUAL_UNRELATED = 1 / 2
USUAL_REFUSALS = 1 / 3
USUAL_COPIES = 3 / 4
NEARLY_ALL = 0.9
MOST_ILLEGIBLE = 0.1  # At most this share may be credited for answers that cannot be compared.
MOST_DOUBTFUL = 50
EXAMPLES = 3

# In these kinds of question, the gold describes a right answer and is not one itself.
_NOT_LITERAL = re.compile(
    r"abstention|abstain|unanswerable|adversarial|preference|^abs$", re.IGNORECASE
)


class Finding(NamedTuple):
    sentence: str
    ids: list[str]


def screen(cases: list[JudgeCase], questions: dict[str, IndexEntry], place: Place) -> Screen:
    """Screen the run's verdicts and answers. Add a note, unless it passes or has no answers."""
    cases = [case for case in cases if _has_literal_gold(case, questions[case.id])]
    if not any(case.answer for case in cases):
        return {"status": "skipped"}
    if 2 * sum(not case.answer for case in cases) > len(cases):
        place.note("screen_skipped", "Most rows have no answer, so the verdicts were not screened.")
        return {"status": "skipped"}
    counts = Sorter(cases).counts
    if findings := _of_verdicts(counts) + _of_answers(counts):
        return _suspect(findings, place)
    illegible = counts.illegible.hits
    if illegible > MOST_ILLEGIBLE * len({case.id for case in cases}):
        place.note(
            "screen_skipped",
            f"The verdicts could not be screened: {counted(illegible, 'answer')} judged correct "
            "seem cut short, or in another language than the gold.",
        )
        return {"status": "skipped"}
    return {"status": "passed"}


def screen_answers(
    cases: list[JudgeCase], questions: dict[str, IndexEntry], place: Place
) -> Screen:
    """Screen only the answers, for copied gold, which the site judge would credit too."""
    cases = [case for case in cases if _has_literal_gold(case, questions[case.id])]
    findings = _of_answers(Sorter(cases).counts) if cases else []
    return _suspect(findings, place) if findings else {"status": "passed"}


def _suspect(findings: list[Finding], place: Place) -> Screen:
    """Note the findings and return the screen. The note quotes no gold, which may be private."""
    place.note("verdicts_suspect", _message(findings))
    share = MOST_DOUBTFUL // len(findings)
    doubtful = [key for finding in findings for key in _spread(finding.ids, share)]
    return {"status": "suspect", "doubtful": list(dict.fromkeys(doubtful))}


def _has_literal_gold(case: JudgeCase, question: IndexEntry) -> bool:
    kinds = (case.kind, question["group"], *question.get("types", ()))
    return bool(case.gold) and _are_literal(kinds)


@lru_cache(1024)
def _are_literal(kinds: tuple[str, ...]) -> bool:
    return not any(map(_NOT_LITERAL.search, kinds))


def _of_verdicts(counts: Counts) -> list[Finding]:
    findings = []
    if _is_unusual(counts.refusals, USUAL_REFUSALS):
        sentence = (
            f"The judge credited {_share(counts.refusals)} answers that are empty or say that "
            "they do not know, where judges usually credit few"
        )
        findings.append(Finding(sentence, counts.refusals.ids()))
    if _is_unusual(counts.unrelated, USUAL_UNRELATED):
        sentence = (
            f"The judge credited {_share(counts.unrelated)} answers that share no word with the "
            "gold, where judges usually credit under half"
        )
        findings.append(Finding(sentence, counts.unrelated.ids()))
    return findings


def _of_answers(counts: Counts) -> list[Finding]:
    if _is_nearly_all(counts.copies):
        sentence = f"The answer is the gold text itself for {_share(counts.copies)} questions"
        return [Finding(sentence, counts.copies.ids())]
    if _is_nearly_all(counts.quotes):
        sentence = (
            f"The answer has the whole gold text in it for {_share(counts.quotes)} questions "
            "whose gold is long"
        )
        return [Finding(sentence, counts.quotes.ids())]
    return []


def _is_unusual(count: Count, usual: float) -> bool:
    return exceeds(count.hits, count.total, usual)


def _is_nearly_all(count: Count) -> bool:
    return count.hits >= NEARLY_ALL * count.total and _is_unusual(count, USUAL_COPIES)


def _share(count: Count) -> str:
    return f"{count.hits:,} of {count.total:,} ({count.hits / count.total:.0%})"


def _message(findings: list[Finding]) -> str:
    sentences = [
        f"{finding.sentence}; see {', '.join(_spread(finding.ids, EXAMPLES))}."
        for finding in findings
    ]
    return (
        f"{' '.join(sentences)} A fault in a harness or in a judge's prompt can cause this. "
        "The score has no rank until a maintainer has read these answers."
    )


def _spread(ids: list[str], most: int) -> list[str]:
    """Return at most this many ids, from all over the run."""
    if len(ids) <= most:
        return ids
    return [ids[position * len(ids) // most] for position in range(most)]
