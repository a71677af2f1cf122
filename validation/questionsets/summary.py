"""This module builds an accepted run's summary, conditions and outcomes for its report."""

import hashlib
import math
import statistics

from validation.questionsets.index import IndexEntry
from validation.questionsets.rates import Metrics, score_of
from validation.questionsets.run import Item, Run
from validation.report import JUDGED_WRONG, ItemOutcome, Line, Summary
from validation.text import counted, printable, show

MOST_VALUES = 20  # One condition keeps at most this many values.
ANSWERS_SHOWN = 100  # A run may have this many passes, unless its site allows more.
# A question's answers are kept whole up to this length in all, which no real run comes near.
_MOST_ANSWER_CHARACTERS = 200_000
_MOST_REASON_CHARACTERS = 2000


def summarise(run: Run, metrics: Metrics, question_count: int) -> Summary:
    by_pass = list(zip(*(item.scores for item in run.items), strict=True))
    pass_scores = [100 * math.fsum(scores) / len(run.items) for scores in by_pass]
    known_metrics = {key: value for key, value in metrics.items() if value is not None}
    summary: Summary = {
        "score": math.fsum(pass_scores) / len(pass_scores),
        "items": len(run.items),
        "metrics": known_metrics | _spread(run, pass_scores),
        "questions": question_count,
        "pass_scores": pass_scores,
        "ceiling": run.ceiling,
        **run.figures,
    }
    if len(by_pass) == 1 and set(by_pass[0]) <= {0, 1}:
        summary["passes"] = by_pass[0].count(1)
    return summary


def _spread(run: Run, pass_scores: list[float]) -> dict[str, float]:
    if len(pass_scores) == 1:
        return {}
    if run.judge_repeats:
        return {"judge_deviation": statistics.pstdev(pass_scores)}
    return {"deviation": statistics.stdev(pass_scores)}


def conditions(run: Run) -> dict[str, list[str]]:
    """Return the conditions that the file states as text, or as a tuple of several texts."""
    stated = {}
    for name, value in run.conditions.items():
        if value and isinstance(value, str):
            stated[name] = [_shortened(value)]
        elif value and isinstance(value, tuple):
            stated[name] = [_shortened(one) for one in value[:MOST_VALUES]]
    return stated


def _shortened(value: str) -> str:
    """Return a value that is short enough for a label, yet differs from every other value."""
    value = printable(value.strip(), 100_000)
    if len(value) <= 100:
        return value
    return f"{value[:80]}… ({hashlib.sha256(value.encode()).hexdigest()[:8]})"


def sample_row(item: Item) -> str:
    answers = "".join(f"answer: {show(given, 120)}; " for given in item.answers[:1])
    score = f"{score_of(item):.2g}" if item.scores else "none"
    return f"id: {show(item.id)}; {answers}score: {score}"


def outcome(item: Item, question: IndexEntry) -> ItemOutcome:
    score = score_of(item)
    lines = [Line("Question", question["shown"])]
    if question["gold_shown"]:
        lines.append(Line("Gold", question["gold_shown"]))
    lines += _answer_lines(item)
    if item.reason:
        lines.append(Line("Reason", _abridged(item.reason, _MOST_REASON_CHARACTERS)))
    failure = _failure(item, score)
    return ItemOutcome(item.id, question["group"], score, failure, lines, item.usage)


def _answer_lines(item: Item) -> list[Line]:
    """Return a line for each pass's answer. Where there are several, each has its own verdict."""
    answers = item.answers[:ANSWERS_SHOWN]
    longest = _MOST_ANSWER_CHARACTERS
    if sum(map(len, answers)) > _MOST_ANSWER_CHARACTERS:
        longest //= len(answers)
    lines = [Line("Answer", _abridged(given, longest)) for given in answers]
    if len(item.answers) == len(item.scores) > 1 and set(item.scores) <= {0, 1}:
        for line, score in zip(lines, item.scores, strict=False):
            line.passed = score == 1
    return lines


def _abridged(text: str, longest: int) -> str:
    """Keep both ends of a long text, since an answer that reasons concludes at its end."""
    end = longest // 2
    left_out = len(text) - 2 * end
    if left_out > 0:
        gap = f" [… {counted(left_out, 'character')} left out …] "
        text = text[:end] + gap + text[-end:]
    return printable(text, len(text))


def _failure(item: Item, score: float) -> str:
    if score == 1:
        return item.extra.get("shortfall", "")
    if failure := item.extra.get("failure"):
        return failure
    return "Partly right" if score else item.why_wrong or JUDGED_WRONG
