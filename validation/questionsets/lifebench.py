"""LifeBench. Version 2.0 gives a question up to four of nine types; version 1 gives it one of five."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from validation.benchmark import Index
from validation.files.tables import column_key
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

# By code, since AMB swaps the names of two.
VERSION_1_TYPES = {
    "0": "extraction",
    "1": "multi_hop",
    "2": "non_declarative",
    "3": "temporal_update",
    "4": "unanswerable",
}
GOLD_EVIDENCE = re.compile(r"gold[\W_]*evidence|oracle", re.I)


def _types(entry: Row) -> list[str]:
    if not isinstance(entry.get("question_type"), list):
        return [VERSION_1_TYPES[str(entry["category"])]]
    return [
        column_key(name).removeprefix("pattern_recognition_") for name in entry["question_type"]
    ]


def _entries(path: Path, document: Document) -> Iterator[tuple[list[str], Row, str]]:
    """Each question with its ids, the first being its own, and its person."""
    for position, row in enumerate(document.rows, 1):
        if "qa" not in row:
            person = path.resolve().parent.parent.name
            yield [f"{person}-q{position:03d}"], row, person
            continue
        names = [row["sample_id"], *filter(None, [part(row, "conversation", "speaker_a")])]
        for number, entry in enumerate(row["qa"]):
            ids = (
                [entry["question_id"]]
                if "question_id" in entry
                else [f"{name}_q{number}" for name in names]
            )
            yield ids, entry, row["sample_id"]


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    entries = [entry for path, document in files for entry in _entries(path, document)]
    questions = model.by_id(
        (ids[0], model.question(row["question"], [row.get("answer")], person, types=_types(row)))
        for ids, row, person in entries
    )
    return {
        "questions": questions,
        "aliases": {alias: ids[0] for ids, _, _ in entries for alias in ids[1:]},
    }


def _judged(row: Row, id_key: str, answer_key: str, votes_key: str) -> Item:
    """The majority of the votes, where the row has them. A failed vote is a wrong one."""
    scores, votes = verdict(row.get("is_correct")), row.get(votes_key)
    recorded = scores
    if isinstance(votes, dict):
        counts = {
            name: model.number(votes.get(name, 0), f"{votes_key}.{name}", 1000)
            for name in ("correct", "wrong", "failed")
        }
        scores = (
            [float(2 * counts["correct"] > sum(counts.values()))]
            if any(counts.values())
            else scores
        )
    extra = {"overruled": bool(recorded) and recorded != scores}
    return Item(
        text(row[id_key]), answer(row, answer_key), scores, text(row.get("reasoning")), extra
    )


def _count(value: Any) -> str | None:
    return str(value) if type(value) is int else None


def _read_official(reading: Reading) -> Run:
    fields, metadata = reading.document.fields, reading.document.fields.get("metadata")
    rows = fields["detailed_results"]
    return Run(
        reading.items(
            rows,
            lambda row: _judged(row, "question_id", "generated_answer", "judge_votes"),
            "detailed_results",
        ),
        {"judge": part(metadata, "model"), "votes": _count(part(metadata, "num_runs"))},
        fields.get("accuracy"),
        claimed_items=fields.get("total_questions"),
    )


def _read_wirecat(reading: Reading) -> Run:
    fields = reading.document.fields
    run = fields["runs"][key := reading.choose(fields["runs"])]
    return Run(
        reading.items(
            part(run, "results"), lambda row: _judged(row, "id", "answer", "votes"), "results"
        ),
        {"judge": fields.get("judge_model"), "votes": _count(fields.get("votes"))},
        claimed_items=part(run, "questions"),
        ceiling=bool(GOLD_EVIDENCE.search(key)) or key.lower() == "gold",
    )


def _is_wirecat(document: Document) -> bool:
    runs = document.fields.get("runs")
    return isinstance(runs, dict) and any(part(run, "results") for run in runs.values())


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    for item in (item for item in run.items if item.extra.get("overruled")):
        message = "The row's verdict is not the majority of its own votes. The votes count."
        place.findings.at(f"questions/{item.id}").note("verdict_against_votes", message)
    by_type = model.rate_by(run.items, lambda item: set(questions[item.id]["types"]))
    return {
        "micro": model.percent(map(model.score_of, run.items)),
        "macro": model.mean(by_type.values()),
        **by_type,
    }


ENGINE = QuestionSet(
    read_questions,
    (
        Layout(
            "official",
            lambda document: layouts.has_list(document, "detailed_results", "question_id"),
            _read_official,
        ),
        Layout("WireCat judge file", _is_wirecat, _read_wirecat),
        layouts.AMB,
        layouts.PLAIN,
    ),
    measure,
    id_hint="Ids like person-q007 need the folder of QA.json files as the release; others, the conversation edition.",
    folder_pattern="QA.json",
)
