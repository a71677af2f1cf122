"""ES-MemEval's question answering. Its judge gives 0, 1 or 2."""

import hashlib
from pathlib import Path
from typing import Any

from validation.benchmark import Index
from validation.files.tables import column_key, read_number
from validation.findings import Fault, Place
from validation.questionsets import layouts, model, overlap
from validation.questionsets.documents import Document
from validation.questionsets.engine import Metrics, QuestionSet
from validation.questionsets.model import Item, Layout, Question, Reading, Row, Run, answer, text
from validation.text import show

# A capability's abbreviation, or how its name starts, to its metric.
CAPABILITIES = {
    "ie": "ie",
    "info": "ie",
    "tr": "tr",
    "temp": "tr",
    "cd": "cd",
    "conf": "cd",
    "um": "um",
    "user": "um",
}
CAPABILITIES |= {"abs": "abs", "abst": "abs"}


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    entries, aliases = [], {}
    for seeker in files[0][1].rows:
        for group in seeker["questions"]:
            for entry in group["questions"]:
                key, name = (
                    f"{seeker['id']}::{group['id']}::{entry['idx']}",
                    column_key(entry["capability"]),
                )
                digest = hashlib.md5(entry["question"].encode(), usedforsecurity=False).hexdigest()
                aliases[f"{key}::{digest[:6]}"] = key
                own = {"capability": CAPABILITIES.get(name[:4], name)}
                entries.append(
                    (
                        key,
                        model.question(
                            entry["question"], [entry["answer"]], entry["capability"], **own
                        ),
                    )
                )
    return {"questions": model.by_id(entries), "aliases": aliases}


def _figure(value: Any, name: str, most: int) -> float | None:
    if value is None or value == "" or str(value).lower() == "nan":
        return None
    try:
        return model.number(read_number(value) if isinstance(value, str) else value, name, most)
    except ValueError:
        raise Fault(
            "wrong_type",
            f"{name} is {show(value)}; a number from 0 to {most} is expected. Correct it.",
        ) from None


def _item(key: str, row: Row, judge_key: str) -> Item:
    grade = _figure(row.get(judge_key), judge_key, 2)
    if grade not in (None, 0, 1, 2):
        raise Fault(
            "verdict_unclear",
            f"{judge_key} is {grade:g}; the judge's 0, 1 or 2 is expected. Correct it.",
        )
    scores = [] if grade is None else [grade / 2]
    return Item(
        key,
        answer(row, "answer") if judge_key == "verdict" else [],
        scores,
        extra={"f1": _figure(row.get("f1"), "f1", 1)},
    )


def _read_official(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        return _item(
            "::".join(text(row[key]) for key in ("seeker", "group", "question")),
            row,
            "llm_as_a_judge",
        )

    return Run(reading.items(reading.document.rows, read))


def _read_scorer(reading: Reading) -> Run:
    return Run(
        reading.items(
            reading.document.rows, lambda row: _item(text(row["question_uid"]), row, "llm_judge")
        )
    )


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    def capability(item: Item) -> list[str]:
        return [questions[item.id]["capability"]]

    overlaps = []
    for item in run.items:
        recomputed = [overlap.es_f1(given, questions[item.id]["gold"][0]) for given in item.answers]
        if recomputed or item.extra["f1"] is not None:
            overlaps.append(Item(item.id, scores=recomputed or [item.extra["f1"]]))
    if overlaps and not all(item.answers for item in run.items):
        place.note(
            "f1_recorded",
            "The file has no answer text, so F1 is as it was recorded and not recomputed.",
        )
    return {
        "judge_score": model.mean(2 * model.score_of(item) for item in run.items),
        "f1": model.percent(map(model.score_of, overlaps)),
        **model.rate_by(run.items, capability),
        **{f"f1_{name}": rate for name, rate in model.rate_by(overlaps, capability).items()},
    }


ENGINE = QuestionSet(
    read_questions,
    (
        Layout(
            "official result.csv",
            lambda document: document.has_rows_with("seeker", "group", "question"),
            _read_official,
        ),
        Layout(
            "emo-bench scorer",
            lambda document: document.has_rows_with("question_uid"),
            _read_scorer,
        ),
        layouts.plain_layout(lambda key, row: _item(key, row, "verdict")),
    ),
    measure,
    id_hint="Ids read like seeker::group::idx, perhaps with the first six digits of the question's MD5 after them.",
    drop_failed_judgments=True,
)
