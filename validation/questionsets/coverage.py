"""This module checks which of the release's questions a run covers, and that each has verdicts."""

from validation.benchmark import SUBSET_KEY, Index
from validation.findings import Fault, Place, choice_of
from validation.limits import Limits
from validation.questionsets.corrections import Correction
from validation.questionsets.index import homes_of
from validation.questionsets.rates import score_of
from validation.questionsets.run import Item, Run, at_question
from validation.text import printable, subset_name

_MOST_UNKNOWN_SHARE = 0.2  # More unknown questions than this point to the wrong release.
_MISMATCHES = {
    "question_moved": (
        "The row's id names one question of this release, and its text another. The text counts. "
        "The run may have been made on another release."
    ),
    "gold_moved": (
        "The row's gold answer belongs to another question than the one that its id names. If the "
        "run was made on another release, its verdicts may count for the wrong questions. Add each "
        "question's text to the file, or use the run's own release."
    ),
    "question_reworded": (
        "The row's question is worded otherwise than the release's, so the row was matched by its "
        "id alone. The run may have been made on another release."
    ),
}


def match_questions(run: Run, index: Index, place: Place, id_hint: str) -> None:
    """Keep only the run's items that the release has, with the release's ids and in its order."""
    questions = index["questions"]
    aliases = index["aliases"]
    unscored = set(index["unscored"])
    found: dict[str, Item] = {}
    left_out: dict[str, float | None] = {}
    for item in run.items:
        item.id = aliases.get(item.id, item.id)
        if item.id in unscored:
            left_out[item.id] = score_of(item) if item.scores else item.unscored_verdict
            at_question(place.findings, item.id).note(
                "questions_left_out",
                "Questions outside the benchmark's usual score are in the file, and were left out.",
            )
        elif item.id not in questions:
            message = f"The release has no question with this id. {id_hint}"
            _problem(place, item, "question_unknown", message)
        elif item.id in found:
            message = "This question is judged twice; once is expected. Keep the run's own row."
            _problem(place, item, "question_repeated", message)
        else:
            found[item.id] = item
            if item.mismatch:
                at_question(place.findings, item.id).note(item.mismatch, _MISMATCHES[item.mismatch])
    run.items = [found[key] for key in questions if key in found]
    if run.claimed_items == len(found) + len(unscored):  # The file's summary counts absent rows.
        left_out = dict.fromkeys(unscored) | left_out
    run.left_out = list(left_out.values())
    _settle_unknown_rows(run, index, place)
    if not found and place.findings.problems:
        place.problem(
            "no_questions",
            "No row is a question of this release. Are the benchmark and release right?",
        )


def _settle_unknown_rows(run: Run, index: Index, place: Place) -> None:
    """Leave out a few rows whose questions the release has dropped, and refuse any others.

    If the run lacks a question of a conversation or group that it covers, an unknown row may be
    that very question in other words, so leaving the row out could change the score unseen.
    """
    if not run.unknown_rows:
        return
    homes = homes_of(index["questions"], index.get("conversations", []))
    covered = {homes[item.id] for item in run.items}
    is_whole = len(run.items) == sum(homes[key] in covered for key in index["questions"])
    questions = {fault.message for fault in run.unknown_rows}
    if not is_whole or len(questions) > _MOST_UNKNOWN_SHARE * len(run.items):
        for fault in run.unknown_rows:
            place.fault(fault)
        return
    message = (
        "The release does not have this row's question, so the row is left out. "
        "The run may have been made on another release."
    )
    for fault in run.unknown_rows:
        place.findings.at(fault.where).note("questions_removed", message)
    run.claimed = None  # The file's own summary counts those rows.
    run.claimed_items = None


def follow_correction(run: Run, correction: Correction, index: Index, place: Place) -> None:
    """Move a run that is matched with its own release to the corrected one, whose index this is."""
    followed = {}
    for item in run.items:
        new_id = correction.new_ids.get(item.id)
        if new_id is None:
            message = "This release no longer has a question of the run, so that one is left out."
            place.findings.at(f"the earlier release's {item.id}").note("questions_removed", message)
            continue
        if new_id != item.id:
            message = "The question had another id in the run's own release, and keeps its answer."
            at_question(place.findings, new_id).note("questions_renumbered", message)
        if item.id in correction.reworded:
            message = "This release rewords the question. The run answered its earlier wording."
            at_question(place.findings, new_id).note("questions_corrected", message)
        item.id = new_id
        followed[new_id] = item
    run.items = [followed[key] for key in index["questions"] if key in followed]
    # The file's own summary is of the earlier release.
    run.claimed = None
    run.claimed_items = None
    if not run.items and not place.findings.problems:
        raise Fault("no_questions", "This release has none of the questions that the run answered.")


def require_verdicts(run: Run, place: Place, drop_failed_judgments: bool, partial: bool) -> None:
    """Drop the items that have no verdict, and report each as a note or as a problem."""
    unjudged = [item for item in run.items if not item.scores]
    if unjudged and len(unjudged) == len(run.items):
        raise Fault(
            "file_unjudged",
            "No row has a verdict. Run the benchmark's judge, and send the file that it writes.",
        )
    if unjudged and not (drop_failed_judgments or partial or place.findings.problems):
        judged = f"{len(run.items) - len(unjudged):,} of {len(run.items):,} rows have a verdict"
        place.findings.choices.append(choice_of("partial", {"yes": [judged]}))
    for item in unjudged:
        if drop_failed_judgments:
            message = "Its judgment failed, so it is left out of the score."
            at_question(place.findings, item.id).note("judgment_failed", message)
            run.conditions["failed_judgments"] = "left out"
        elif partial:
            message = "It has no verdict yet, so it is left out of this partial run."
            at_question(place.findings, item.id).note("not_judged_yet", message)
        else:
            message = "A question has no verdict, though others do. Judge it, or use --partial."
            _problem(place, item, "question_unjudged", message)
    run.items = [item for item in run.items if item.scores]
    if not run.items and not place.findings.problems:
        raise Fault(
            "no_questions", "The file has no row for a scored question. Export the run again."
        )


def state_subset(run: Run, question_count: int) -> None:
    """Mark the run as a subset if it lacks questions. Call this after items have been left out."""
    if len(run.items) < question_count:
        ids = [item.id for item in run.items]
        run.conditions[SUBSET_KEY] = subset_name(ids, question_count, "question")


def check_passes(count: int, limits: Limits) -> None:
    if count > limits.passes:
        raise Fault(
            "limit_passes",
            f"The run has {count:,} passes; the limit is {limits.passes:,}. Send fewer of them.",
        )


def require_whole_passes(run: Run, place: Place) -> None:
    for item in run.items:
        check_passes(len(item.scores), place.findings.limits)
        passes = len(run.items[0].scores)
        if len(item.scores) != passes:
            message = (
                f"It has {len(item.scores)} verdicts where the first question has {passes}. "
                "Every pass needs every question: finish the run."
            )
            _problem(place, item, "pass_missing", message)


def _problem(place: Place, item: Item, code: str, message: str) -> None:
    """Report a problem with an item, whose id comes from the file and may be of any length."""
    place.findings.at(f"questions/{printable(item.id, 80)}").problem(code, message)
