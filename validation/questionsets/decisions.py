"""This module asks what only a submitter can say about a run's rows, and applies the answers.

An answer arrives in a job's `fields`, from `--map` or from the receipt. An answer that changes the
score leaves a public note.
"""

from collections.abc import Mapping

from validation.benchmark import Index, Job
from validation.findings import Fault, Findings, Place, Unclear, choice_of
from validation.questionsets import judging
from validation.questionsets.index import IndexEntry
from validation.questionsets.passes import rejoined
from validation.questionsets.run import Item, Run, note_each
from validation.questionsets.screen.words import plain, telling_words
from validation.report import DECISIONS, Choice, Decision
from validation.text import counted, listing, show

# This many plainly right answers cast doubt on verdicts that all say wrong.
_FEWEST_PLAIN_ANSWERS = 3
_LEAST_PLAIN_SHARE = 0.05
_CONFIRMED = "The submitter chose to have them scored."
_FEWEST_ALIKE = 10  # It is odd in itself if this many verdicts are all alike.


def check_answers(fields: Mapping[str, str]) -> None:
    for ask, (_, options) in DECISIONS.items():
        if ask in fields and fields[ask] not in options:
            message = f"{ask} is {show(fields[ask])}; one of {listing(options)} is expected."
            raise _unclear("choice_unknown", message, _choice(ask, dict.fromkeys(options, "")))


def settle_repeated_rows(run: Run, index: Index, job: Job, findings: Findings) -> None:
    """Offer to use each question's later row, or do so if the submitter has chosen to."""
    kept: dict[str, Item] = {}
    repeated = []
    others = []
    for item in run.items:
        key = index["aliases"].get(item.id, item.id)
        if key not in index["questions"]:
            others.append(item)
        elif key in kept:
            repeated.append(key)
            kept[key] = _with_later_row(kept[key], item)
        else:
            kept[key] = item
    if not repeated:
        return
    rows = counted(len(repeated), "row")
    if "repeated_rows" not in job.fields:
        findings.choices.append(_choice("repeated_rows", {"later": f"This replaces {rows}."}))
        return
    run.items = [*kept.values(), *others]
    message = f"The submitter chose to replace {rows} with a later row for the same question."
    note_each(findings, repeated, "rows_replaced", message)


def _with_later_row(earlier: Item, later: Item) -> Item:
    if later.pass_index >= len(earlier.passes):
        return later
    passes = list(earlier.passes)
    passes[later.pass_index] = later
    return rejoined(passes)


def settle_blank_verdicts(run: Run, job: Job, findings: Findings) -> None:
    """Count blank verdicts as wrong, if the submitter has chosen to."""
    if "blank_verdicts" not in job.fields:
        return
    passes = next((len(item.scores) for item in run.items if item.scores), 1)
    filled = []
    for position, item in enumerate(run.items):
        if item.scores:
            continue
        for row in item.passes or [item]:
            if not row.scores:
                row.scores = [0.0] * max(1, passes // (len(item.passes) or 1))
                row.extra["failure"] = "No verdict"
                filled.append(item.id)
        run.items[position] = rejoined(item.passes or [item])
    message = f"The submitter chose to count {counted(len(filled), 'blank verdict')} as wrong."
    note_each(findings, filled, "blanks_wrong", message)


def offer_blanks_as_wrong(rows: list[Item], findings: Findings) -> None:
    """Offer to count blanks as wrong where a partial run is offered, unless it is far from done."""
    if not any(choice["ask"] == "partial" for choice in findings.choices):
        return
    judged = [item for item in rows if item.scores]
    if all(0 not in item.scores for item in judged):
        findings.choices.insert(0, _blanks_choice(rows))
    elif 2 * len(judged) >= len(rows):
        findings.choices.append(_blanks_choice(rows))


def _blanks_choice(rows: list[Item]) -> Choice:
    blank = sum(not item.scores for item in rows)
    return _choice("blank_verdicts", {"wrong": f"That fills {blank:,} of {len(rows):,} rows."})


def which_scale(found: str, *options: str) -> Fault:
    """Return a fault that asks what a file's scores are out of."""
    choice = _choice("score_scale", dict.fromkeys(options, ""))
    return _unclear("scale_unclear", f"{found} Say what the file's scores are out of.", choice)


def note_scale(job: Job, place: Place) -> None:
    if answer := job.fields.get("score_scale"):
        meaning = DECISIONS["score_scale"][1][answer]
        place.note("scale_chosen", f"The submitter chose to {meaning[0].lower()}{meaning[1:]}")


def drop_ignored_verdicts(run: Run, job: Job) -> None:
    if job.fields.get("alike_verdicts") == "ignored":
        judging.forget_judging(run)
        for item in run.items:
            item.scores = []


def question_alike_verdicts(run: Run, rows: list[Item], job: Job, place: Place) -> None:
    """Ask whether a judge really gave every answer the same verdict.

    `rows` are the run's items before any were left out for having no verdict. A run that credits
    wrong answers is the screen's to report, since its submitter's word must not clear it.
    """
    verdicts = {score for item in run.items for score in item.scores}
    if verdicts == {0.0}:
        _question_all_wrong(run, job, place)
    elif verdicts == {1.0} and _FEWEST_ALIKE <= len(run.items) < len(rows):
        found = f"All {len(run.items):,} verdicts say right, and the other rows are blank."
        if "alike_verdicts" in job.fields:
            place.note("verdicts_alike", f"{found} {_CONFIRMED}")
            return
        place.findings.choices.append(_blanks_choice(rows))
        choice = _choice("alike_verdicts", {"real": "The score is then 100%."})
        raise _unclear("verdicts_alike", f"{found} Say whether a blank means wrong.", choice)


def _question_all_wrong(run: Run, job: Job, place: Place) -> None:
    found = _why_doubt_all_wrong(run, job)
    if not found:
        return
    # Whoever names the verdict's field has been shown its values.
    if "alike_verdicts" in job.fields or "verdict" in job.fields:
        place.note("verdicts_alike", f"{found} {_CONFIRMED}")
        return
    options = {"real": "The score is then 0%."}
    advice = "If the judge was off, run it, or send the file to a site with a judge of its own."
    if job.maximum_score:
        advice = "If the judge was off, run it."
    elif job.takes_unjudged:
        options["ignored"] = ""
        advice = "Was the judge switched off?"
    raise _unclear("file_unjudged", f"{found} {advice}", _choice("alike_verdicts", options))


def _why_doubt_all_wrong(run: Run, job: Job) -> str:
    """Return why verdicts that all say wrong are doubtful, or an empty string if they are not."""
    found = f"All {len(run.items):,} verdicts say wrong"
    if not job.quotes_release:  # A count of right answers would give a private gold away.
        is_odd = len(run.items) >= _FEWEST_ALIKE and judging.has_answers(run)
        return f"{found}." if is_odd else ""
    questions = job.index["questions"]
    right = sum(_has_whole_gold(item, questions[item.id]) for item in run.items)
    if right < max(_FEWEST_PLAIN_ANSWERS, _LEAST_PLAIN_SHARE * len(run.items)):
        return ""
    return f"{found}, though {right:,} answers have every word of the gold."


def _has_whole_gold(item: Item, question: IndexEntry) -> bool:
    if not item.answers or not question["gold"]:
        return False
    given = plain(item.answers[0])
    gold = telling_words(plain(question["gold"][0]))
    return bool(gold) and all(f" {word} " in given for word in gold)


def _choice(ask: Decision, effects: Mapping[str, str]) -> Choice:
    """Return a question to ask. `effects` says what each option to offer would do to this run."""
    question, meanings = DECISIONS[ask]
    options = {value: [f"{meanings[value]} {effect}".strip()] for value, effect in effects.items()}
    return {**choice_of(ask, options), "question": question}


def _unclear(code: str, message: str, choice: Choice) -> Fault:
    fault = Unclear(code, message, choice["ask"], {})
    fault.choice = choice
    return fault
