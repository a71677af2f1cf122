"""LongMemEval."""

from pathlib import Path

from validation.benchmark import Index
from validation.findings import Place
from validation.questionsets import layouts, model
from validation.questionsets.documents import Document
from validation.questionsets.engine import Metrics, QuestionSet
from validation.questionsets.model import (
    Item,
    Layout,
    Question,
    Reading,
    Row,
    Run,
    answer,
    part,
    text,
    verdict,
)


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    entries = (
        (
            text(entry["question_id"]),
            model.question(entry["question"], [entry["answer"]], entry["question_type"]),
        )
        for entry in files[0][1].rows
    )
    return {"questions": model.by_id(entries)}


def _read_official(reading: Reading) -> Run:
    judges = set()

    def read(row: Row) -> Item:
        label = row.get("autoeval_label")
        judges.add(text(part(label, "model"), "autoeval_label.model"))
        scores = verdict(label.get("label") if isinstance(label, dict) else label)
        return Item(text(row["question_id"]), answer(row, "hypothesis"), scores)

    return Run(reading.items(reading.document.rows, read), {"judge": tuple(sorted(judges - {""}))})


def _read_labels(reading: Reading) -> Run:
    rows = [
        row for other in reading.others if other.has_rows_with("hypothesis") for row in other.rows
    ]
    hypotheses = {str(part(row, "question_id")): row for row in rows if isinstance(row, dict)}

    def read(row: Row) -> Item:
        key = text(row["question_id"])
        return Item(
            key, answer(hypotheses.get(key, row), "hypothesis"), verdict(row.get("correct"))
        )

    return Run(reading.items(reading.document.rows, read))


def _is_judged(document: Document) -> bool:
    return document.has_rows_with("question_id") and any(
        part(row, "autoeval_label") is not None for row in document.rows
    )


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    by_type = model.rate_by(run.items, lambda item: [questions[item.id]["group"].replace("-", "_")])
    return {
        "task_averaged": model.mean(by_type.values()),
        "abstention": model.percent(
            model.score_of(item) for item in run.items if item.id.endswith("_abs")
        ),
        **by_type,
    }


ENGINE = QuestionSet(
    read_questions,
    (
        Layout("official", _is_judged, _read_official),
        Layout(
            "split labels",
            lambda document: document.has_rows_with("question_id", "correct"),
            _read_labels,
        ),
        layouts.MEM0,
        layouts.AMB,
        layouts.PLAIN,
        Layout(
            "unjudged answers",
            lambda document: document.has_rows_with("question_id", "hypothesis"),
            _read_official,
        ),
    ),
    measure,
    id_hint="Ids are the question file's question_id. A spreadsheet may have read one like 1e043500 as a number.",
)
