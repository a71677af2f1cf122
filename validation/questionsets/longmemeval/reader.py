"""Reading and scoring LongMemEval."""

from validation.benchmark import Index
from validation.findings import Place
from validation.questionsets import layouts
from validation.questionsets.documents import Document
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, mean, percent, rate_by, score_of
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, answer, part, text, verdict


def read_questions(files: QuestionFiles) -> Index:
    _, document = files[0]
    entries = []
    for row in document.rows:
        key = text(row["question_id"])
        entries.append((key, index_entry(row["question"], [row["answer"]], row["question_type"])))
    return {"questions": by_id(entries)}


def _read_official(reading: Reading) -> Run:
    judges = set()

    def read(row: Row) -> Item:
        label = row.get("autoeval_label")
        judges.add(text(part(label, "model"), "autoeval_label.model"))
        scores = verdict(label.get("label") if isinstance(label, dict) else label)
        return Item(text(row["question_id"]), answer(row, "hypothesis"), scores)

    items = reading.items(reading.document.rows, read)
    return Run(items, {"judge": tuple(sorted(judges - {""}))})


def _read_labels(reading: Reading) -> Run:
    """The answers are in another file of the ZIP, if anywhere."""
    hypotheses: dict[str, Row] = {}
    for other in reading.others:
        if other.has_rows_with("hypothesis"):
            rows = [row for row in other.rows if isinstance(row, dict)]
            hypotheses |= {str(row.get("question_id")): row for row in rows}

    def read(row: Row) -> Item:
        key = text(row["question_id"])
        answers = answer(hypotheses.get(key, row), "hypothesis")
        return Item(key, answers, verdict(row.get("correct")))

    return Run(reading.items(reading.document.rows, read))


def _is_judged(document: Document) -> bool:
    return document.has_rows_with("question_id") and any(
        part(row, "autoeval_label") is not None for row in document.rows
    )


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    by_type = rate_by(run.items, lambda item: [questions[item.id]["group"].replace("-", "_")])
    abstentions = [item for item in run.items if item.id.endswith("_abs")]
    return {
        "task_averaged": mean(by_type.values()),
        "abstention": percent(map(score_of, abstentions)),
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
            unjudged=True,
        ),
    ),
    measure,
    id_hint=(
        "Ids are the question file's question_id. "
        "A spreadsheet may have read one like 1e043500 as a number."
    ),
)
