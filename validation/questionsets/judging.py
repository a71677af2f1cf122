"""This module turns a run's answers into cases for the site judge, and applies its verdicts."""

from collections import Counter
from collections.abc import Callable, Mapping

from validation.findings import Fault, Findings
from validation.questionsets.index import GOLD_SEPARATOR, IndexEntry, whole_question
from validation.questionsets.run import Item, Run, at_question
from validation.report import JudgeCase
from validation.text import counted

KindOf = Callable[[str, IndexEntry], str]  # It takes a question's id and its entry.

# A file describes its own judge in these conditions, and in these keys of an item's `extra`.
JUDGING_CONDITIONS = ("judge", "judge_prompt", "verdict_rule", "votes", "failed_judgments")
_JUDGING_EXTRAS = ("failure", "shortfall", "overruled")


def has_answers(run: Run) -> bool:
    return any(given.strip() for item in run.items for given in item.answers)


def cases(run: Run, questions: dict[str, IndexEntry], kind_of: KindOf | None) -> list[JudgeCase]:
    """Return a case for each question and pass. A missing answer becomes an empty one."""
    passes = _answer_passes(run)
    found = []
    for item in run.items if passes else ():
        entry = questions[item.id]
        question = whole_question(entry)
        gold = GOLD_SEPARATOR.join(entry["gold"])
        kind = kind_of(item.id, entry) if kind_of else ""
        for answer, recorded in zip(_answers(item, passes), _recorded(item, passes), strict=True):
            found.append(JudgeCase(item.id, recorded, question, gold, answer, kind))
    return found


def _answer_passes(run: Run) -> int:
    """Return how many of the run's passes have answers of their own."""
    if not has_answers(run):
        return 0
    if all(len(set(item.answers)) <= 1 for item in run.items):
        return 1
    if run.items[0].scores:
        return len(run.items[0].scores)
    counts = Counter(len(item.answers) for item in run.items if item.answers)
    return counts.most_common(1)[0][0]


def _answers(item: Item, passes: int) -> list[str]:
    """Return one answer for each pass. Any further ones are joined to the last, as its parts."""
    answers = item.answers + [""] * (passes - len(item.answers))
    last = dict.fromkeys(answers[passes - 1 :])
    return [*answers[: passes - 1], "\n".join(last)]


def _recorded(item: Item, passes: int) -> list[bool | None]:
    if len(item.scores) == len(item.answers) == passes:
        return [_majority([score]) for score in item.scores]
    # Where a pass lacks its answer, it is not known which verdict goes with which.
    is_known = passes == 1 or len(set(item.scores)) == 1
    return [_majority(item.scores) if is_known else None] * passes


def _majority(scores: list[float]) -> bool | None:
    lead = 2 * sum(scores) - len(scores)
    return lead > 0 if lead else None


def forget_judging(run: Run) -> None:
    """Drop all that the file says of its own judge and score, except for the verdicts."""
    run.claimed = None
    run.claimed_items = None
    run.judge_repeats = False
    run.left_out = []
    for key in JUDGING_CONDITIONS:
        run.conditions.pop(key, None)
    for item in run.items:
        item.reason = ""
        item.passes = []
        for key in _JUDGING_EXTRAS:
            item.extra.pop(key, None)


def replace_verdicts(run: Run, verdicts: Mapping[str, list[bool]], findings: Findings) -> None:
    passes = _answer_passes(run)
    if not passes:
        raise Fault("answers_missing", "The file has no answers for the site's judge to read.")
    forget_judging(run)
    for item in run.items:
        given = verdicts.get(item.id, [])
        if len(given) != passes or None in given:
            at_question(findings, item.id).problem(
                "site_verdict_missing",
                f"It has {counted(passes, 'answer')}, and needs one verdict of the site's judge "
                "for each. Judge the run again.",
            )
        else:
            item.answers = _answers(item, passes)
            item.scores = list(map(float, given))
