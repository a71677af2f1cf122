import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from validation.benchmark import Index
from validation.declared.declaration import VERDICTS, Declaration
from validation.declared.matching import exact_match, token_f1
from validation.files.tables import column_key
from validation.findings import Fault, Place
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, rate_by
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, mapping, text
from validation.text import show

_COMPARISONS = {"exact match": exact_match, "token f1": token_f1}
_UNGROUPED = "all"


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
        return hashlib.sha256(f"{sha256} {self.scoring}".encode()).hexdigest()


def engine_for(declaration: Declaration) -> DeclaredSet:
    has_verdicts = declaration.scoring == VERDICTS
    return DeclaredSet(
        partial(_read_questions, declaration),
        (),
        partial(_measure, declaration),
        id_hint="Ids are those of the question file.",
        judge=None if has_verdicts else partial(_judge, declaration),
        by_content=True,
        scoring=declaration.scoring,
    )


def _group_keys(declaration: Declaration) -> dict[str, str]:
    """Return each group's key by both its key and its label, since a question may use either."""
    by_label = {column_key(label): key for key, label in declaration.groups.items()}
    return by_label | {column_key(key): key for key in declaration.groups}


def _read_questions(declaration: Declaration, files: QuestionFiles) -> Index:
    _, document = files[0]
    groups = _group_keys(declaration)
    entries = []
    for position, row in enumerate(document.rows):
        try:
            key, entry = _read_question(mapping(row, "The row"))
            if groups and column_key(entry["group"]) not in groups:
                message = f"its group, {show(entry['group'])}, is not in the declaration's groups."
                raise Fault("group_unknown", message)
        except Fault as fault:
            raise Fault(fault.code, fault.message, document.where(position)) from None
        entries.append((key, entry))
    return {"questions": by_id(entries)}


def _read_question(written: Row) -> tuple[str, IndexEntry]:
    row = {column_key(name): value for name, value in written.items()}
    for name in ("id", "question", "answer"):
        if row.get(name) in (None, "", []):
            raise Fault("missing_key", f"it has no {name}. Each needs id, question and answer.")
    gold = row["answer"] if isinstance(row["answer"], list) else [row["answer"]]
    group = text(row.get("group"), "The group") or _UNGROUPED
    return text(row["id"], "The id"), index_entry(row["question"], gold, group)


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
    groups = _group_keys(declaration)
    by_group = rate_by(run.items, lambda item: [column_key(questions[item.id]["group"])])
    return {groups[group]: rate for group, rate in by_group.items() if group in groups}
