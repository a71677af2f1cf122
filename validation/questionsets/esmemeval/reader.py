"""This module reads and scores ES-MemEval's question answering, whose judge gives 0, 1 or 2."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from validation.benchmark import Index
from validation.files.tables import column_key, read_number
from validation.findings import Fault, Place, wrong_value
from validation.questionsets import layouts
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, mean, percent, rate_by, score_of
from validation.questionsets.reading import Layout
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, answer, lowered, number, text

# This maps a capability's abbreviation, or the start of its name, to its metric.
CAPABILITIES = {
    "ie": "ie",
    "info": "ie",
    "tr": "tr",
    "temp": "tr",
    "cd": "cd",
    "conf": "cd",
    "um": "um",
    "user": "um",
    "abs": "abs",
    "abst": "abs",
}
_WORD = re.compile(r"\w+")


def read_questions(files: QuestionFiles) -> Index:
    _, document = files[0]
    entries = []
    aliases = {}
    for seeker in document.rows:
        for group in seeker["questions"]:
            for row in group["questions"]:
                key = f"{seeker['id']}::{group['id']}::{row['idx']}"
                digest = hashlib.md5(row["question"].encode(), usedforsecurity=False).hexdigest()
                aliases[f"{key}::{digest[:6]}"] = key
                entries.append((key, _entry(row)))
    return {"questions": by_id(entries), "aliases": aliases}


def _entry(row: Row) -> IndexEntry:
    name = column_key(row["capability"])
    metric = CAPABILITIES.get(name[:4], name)
    return index_entry(row["question"], [row["answer"]], row["capability"], capability=metric)


def es_f1(answer: str, gold: str) -> float:
    """Return the word overlap, from 0 to 1, as the benchmark defines it."""
    given = _WORD.findall(lowered(answer))
    wanted = _WORD.findall(lowered(gold))
    shared = len(set(given) & set(wanted))
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0


def _figure(value: Any, name: str, most: int) -> float | None:
    if value is None or value == "" or str(value).lower() == "nan":
        return None
    try:
        return number(read_number(value) if isinstance(value, str) else value, name, most)
    except ValueError:
        raise wrong_value(name, value, f"a number from 0 to {most}") from None


def _item(key: str, row: Row, judge_key: str) -> Item:
    grade = _figure(row.get(judge_key), judge_key, 2)
    if grade not in (None, 0, 1, 2):
        raise Fault(
            "verdict_unclear",
            f"{judge_key} is {grade:g}; the judge's 0, 1 or 2 is expected. Correct it.",
        )
    scores = [] if grade is None else [grade / 2]
    return Item(key, scores=scores, extra={"f1": _figure(row.get("f1"), "f1", 1)})


def _plain_item(key: str, row: Row) -> Item:
    item = _item(key, row, "verdict")
    item.answers = answer(row, "answer")
    return item


def _official_item(row: Row) -> Item:
    key = "::".join(text(row[column]) for column in ("seeker", "group", "question"))
    return _item(key, row, "llm_as_a_judge")


def _scorer_item(row: Row) -> Item:
    return _item(text(row["question_uid"]), row, "llm_judge")


def _layout(name: str, keys: tuple[str, ...], read: Callable[[Row], Item]) -> Layout:
    return Layout(
        name,
        lambda document: document.has_rows_with(*keys),
        lambda reading: Run(reading.items(reading.document.rows, read)),
    )


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    def capability(item: Item) -> list[str]:
        return [questions[item.id]["capability"]]

    overlaps = []
    for item in run.items:
        recomputed = [es_f1(given, questions[item.id]["gold"][0]) for given in item.answers]
        if recomputed or item.extra["f1"] is not None:
            overlaps.append(Item(item.id, scores=recomputed or [item.extra["f1"]]))
    if overlaps and not all(item.answers for item in run.items):
        place.note(
            "f1_recorded",
            "The file has no answer text, so F1 is as it was recorded and not recomputed.",
        )
    return {
        "judge_score": mean(2 * score_of(item) for item in run.items),
        "f1": percent(map(score_of, overlaps)),
        **rate_by(run.items, capability),
        **{f"f1_{name}": rate for name, rate in rate_by(overlaps, capability).items()},
    }


ENGINE = QuestionSet(
    read_questions,
    (
        _layout("official result.csv", ("seeker", "group", "question"), _official_item),
        _layout("emo-bench scorer", ("question_uid",), _scorer_item),
        layouts.plain_layout(_plain_item),
    ),
    measure,
    id_hint=(
        "Ids read like seeker::group::idx, "
        "perhaps with the first six digits of the question's MD5 after them."
    ),
    drop_failed_judgments=True,
    graded=True,
)
