"""This module writes the notes that a reader of an accepted run's score should see."""

from typing import NamedTuple

from validation.benchmark import SUBSET_KEY
from validation.findings import Place
from validation.questionsets.failures import note_failures
from validation.questionsets.index import IndexEntry
from validation.questionsets.run import Item, Run
from validation.report import Summary
from validation.text import show


class Oracle(NamedTuple):
    """Under this condition, a benchmark's reader model is handed the right evidence."""

    key: str
    value: str


def note_oracle(run: Run, oracle: Oracle, place: Place) -> None:
    """Mark a run on oracle data as a ceiling. Only note a mention, as it may name a product."""
    if run.ran_on_oracle:
        run.conditions[oracle.key] = oracle.value
        run.ceiling = True
    elif run.mentions_oracle and not run.ceiling:
        place.note(
            "oracle_mentioned",
            f"The file's name or fields say “oracle”. State its {oracle.key}: "
            f"“{oracle.value}” if the reader was handed the right evidence.",
        )


def note_unjudged(place: Place) -> None:
    message = "The file has answers and no verdicts, so its only score is the site judge's."
    place.note("answers_only", message)


def add_notes(
    run: Run, summary: Summary | None, questions: dict[str, IndexEntry], place: Place
) -> None:
    if SUBSET_KEY in run.conditions:
        place.note(
            "subset",
            f"The run covers {len(run.items):,} of {len(questions):,} questions, "
            "so it never ranks with full runs.",
        )
    if summary:
        _compare_claims(run, summary, place)
    note_failures(run, questions, place.findings)
    if run.merged:
        message = f"The file says that {run.merged:,} of its rows come from another run."
        place.note("rows_merged", message)
    if run.ceiling:
        message = "The reader was handed the right evidence, so this is a ceiling and has no rank."
        place.note("ceiling", message)
    if all(_is_verbatim(item, questions[item.id]["gold"]) for item in run.items):
        place.note("answers_verbatim", "Every answer is the gold text, word for word.")


def _compare_claims(run: Run, summary: Summary, place: Place) -> None:
    score = summary["score"]
    if type(run.claimed) in (int, float) and not _is_claim_borne_out(run, summary):
        place.note(
            "summary_differs",
            f"The file's own summary says {show(run.claimed)} of {run.claimed_scale}, "
            f"but its rows give {score:.2f}%. The rows count.",
        )
    counts = (summary["items"], summary["items"] + len(run.left_out))
    if type(run.claimed_items) is int and run.claimed_items not in counts:
        place.note(
            "summary_differs",
            f"The file's own summary counts {show(run.claimed_items)} questions, "
            f"but {summary['items']:,} are scored.",
            kind="items",
        )


def _is_claim_borne_out(run: Run, summary: Summary) -> bool:
    """Return whether the rows give the file's own score, with or without unscored questions."""
    points = summary["score"] * summary["items"] + 100 * sum(filter(None, run.left_out))
    count = summary["items"] + len(run.left_out)
    lowest = points / count
    highest = (points + 100 * run.left_out.count(None)) / count
    scores = [summary["score"], lowest]
    if run.claimed_items == count:  # The verdicts that the file lacks may then be anything.
        claimed = 100 * min(max(run.claimed, 0), run.claimed_scale) / run.claimed_scale
        scores.append(min(max(claimed, lowest), highest))
    return any(_agrees(run.claimed, run.claimed_scale, score) for score in scores)


def _agrees(claimed: float, scale: int, score: float) -> bool:
    """Return whether the claim equals the score, allowing for rounding to at most whole percent."""
    if not 0 <= claimed <= scale:
        return False
    decimals = repr(float(claimed)).partition(".")[2].rstrip("0")
    last_digit = 100 / scale / 10 ** len(decimals)
    return abs(100 * claimed / scale - score) <= min(0.5, last_digit / 2) + 0.006


def _is_verbatim(item: Item, gold: list[str]) -> bool:
    return bool(item.answers) and all(given.strip() in gold for given in item.answers)
