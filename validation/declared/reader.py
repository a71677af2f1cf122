"""This module reads a declared benchmark's questions, and scores a run as it declares."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from validation.benchmark import Index, Question
from validation.declared import multiple_choice
from validation.declared.declaration import (
    CHOICE,
    CREDIT_KEY,
    PARTIAL_CREDIT,
    SCORES,
    VERDICTS,
    Declaration,
)
from validation.declared.matching import exact_match, loses_sign_or_point, token_f1
from validation.files.tables import column_key
from validation.findings import Fault, Place
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, rate_by
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, mapping, text
from validation.text import counted, show

_COMPARISONS = {"exact match": exact_match, "token f1": token_f1}
_UNGROUPED = "all"
_NO_PARTIAL_CREDIT = "right or wrong only"


@dataclass(frozen=True)
class DeclaredSet(QuestionSet):
    """This engine hashes the scoring rule too, so that another rule makes another release."""

    scoring: str = VERDICTS

    def identify(self, path: Path) -> tuple[str, list[Path]]:
        sha256, files = super().identify(path)
        return self._with_scoring(sha256), files

    def compile_unpacked(self, folder: Path) -> tuple[str, Index]:
        sha256, index = super().compile_unpacked(folder)
        return self._with_scoring(sha256), index

    def _with_scoring(self, sha256: str) -> str:
        rule = f"{self.scoring} to {self.maximum_score:g}" if self.maximum_score else self.scoring
        return hashlib.sha256(f"{sha256} {rule}".encode()).hexdigest()


def engine_for(declaration: Declaration) -> DeclaredSet:
    by_text = partial(_judge, declaration) if declaration.scoring in _COMPARISONS else None
    return DeclaredSet(
        partial(_read_questions, declaration),
        (),
        partial(_measure, declaration),
        id_hint="Ids are those of the question file.",
        judge=multiple_choice.judge if declaration.scoring == CHOICE else by_text,
        by_content=True,
        scoring=declaration.scoring,
        maximum_score=declaration.maximum_score,
    )


def warning_about_gold(declaration: Declaration, questions: list[Question]) -> str:
    """Return what an operator should know if the rule would credit a wrong number, or nothing."""
    at_risk = [question for question in questions if loses_sign_or_point(question.gold)]
    if not at_risk or declaration.scoring not in _COMPARISONS:
        return ""
    how_many = counted(len(at_risk), "question")
    return (
        f"Warning: the gold has a sign, a decimal or a fraction in {how_many}, "
        f"such as {show(at_risk[0].gold)} in {at_risk[0].id}. This scoring sets punctuation aside, "
        'so "2" matches "-2", and "15" matches "1.5". If that matters, install a release with '
        f'scoring = "{VERDICTS}" or "{CHOICE}".'
    )


def _group_keys(declaration: Declaration) -> dict[str, str]:
    """Return each group's key by both its key and its label, since a question may use either."""
    by_label = {column_key(label): key for key, label in declaration.groups.items()}
    return by_label | {column_key(key): key for key in declaration.groups}


def _read_questions(declaration: Declaration, files: QuestionFiles) -> Index:
    _, document = files[0]
    groups = _group_keys(declaration)
    spellings: dict[str, str] = {}  # Each group keeps the spelling of its first question.
    entries = []
    for position, row in enumerate(document.rows):
        try:
            key, entry = _read_question(mapping(row, "The row"), declaration)
            if groups and column_key(entry["group"]) not in groups:
                message = f"its group, {show(entry['group'])}, is not in the declaration's groups."
                raise Fault("group_unknown", message)
        except Fault as fault:
            raise Fault(fault.code, fault.message, document.where(position)) from None
        if groups:
            group = groups[column_key(entry["group"])]
            entry["group"] = spellings.setdefault(group, entry["group"])
        entries.append((key, entry))
    if declaration.scoring == CHOICE:
        multiple_choice.assume_letters([entry for _, entry in entries])
    return {"questions": by_id(entries)}


def _read_question(written: Row, declaration: Declaration) -> tuple[str, IndexEntry]:
    row = {column_key(name): value for name, value in written.items()}
    for name in ("id", "question", "answer"):
        if row.get(name) in (None, "", []):
            raise Fault("missing_key", f"it has no {name}. Each needs id, question and answer.")
    gold = row["answer"] if isinstance(row["answer"], list) else [row["answer"]]
    group = text(row.get("group"), "The group") or _UNGROUPED
    entry = index_entry(row["question"], gold, group)
    if declaration.scoring == CHOICE:
        multiple_choice.add_options(entry, row)
    return text(row["id"], "The id"), entry


def _judge(declaration: Declaration, item: Item, question: IndexEntry) -> None:
    """Score each answer against the nearest of the golds, ignoring the file's own verdicts."""
    compare = _COMPARISONS[declaration.scoring]
    answers = item.answers or [""]
    item.scores = [max(compare(given, gold) for gold in question["gold"]) for given in answers]
    item.reason = ""
    item.extra["failure"] = "Partly right" if any(item.scores) else "Differs from the gold"


def _measure(
    declaration: Declaration, run: Run, questions: dict[str, IndexEntry], place: Place
) -> Metrics:
    if declaration.scoring == SCORES:
        _state_credit(run, place)
    elif declaration.scoring == CHOICE:
        multiple_choice.note_unclear_answers(run, place.findings)
        multiple_choice.note_other_golds(run, place)
    groups = _group_keys(declaration)
    by_group = rate_by(run.items, lambda item: [column_key(questions[item.id]["group"])])
    return {groups[group]: rate for group, rate in by_group.items() if group in groups}


def _state_credit(run: Run, place: Place) -> None:
    """Say whether the run's judge gave partial credit, since the two kinds do not rank together."""
    is_partial = any(0 < score < 1 for item in run.items for score in item.scores)
    run.conditions[CREDIT_KEY] = PARTIAL_CREDIT if is_partial else _NO_PARTIAL_CREDIT
    if not is_partial:
        place.note(
            "no_partial_credit",
            "Every question has either full marks or none, "
            "so the run does not rank with those whose judge gave partial credit.",
        )
    place.note(
        "scores_unchecked",
        "The scores are the submitter's own. The screen and the site judge cover only verdicts of "
        "right or wrong, so neither checks a run of this benchmark.",
    )
