"""This module reads and scores LifeBench.

Version 2.0 gives a question up to four of nine types; version 1 gives it one of five.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from validation.benchmark import SUBSET_KEY, Index
from validation.files.tables import column_key
from validation.findings import Place
from validation.questionsets.documents import Document
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.notes import Oracle
from validation.questionsets.rates import Metrics, mean, percent, rate_by, score_of
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run, at_question
from validation.questionsets.values import Row, answer, number, part, text, verdict

# The types go by their codes, since the AMB harness swaps the names of two.
VERSION_1_TYPES = {
    "0": "extraction",
    "1": "multi_hop",
    "2": "non_declarative",
    "3": "temporal_update",
    "4": "unanswerable",
}
GOLD_EVIDENCE = re.compile(r"gold[\W_]*evidence|^gold$", re.I)
# WireCat's published rows cover all of these people's questions.
TWO_PEOPLE = ("fenghaoran", "maxiulan")
_WIRECAT_KEYS = ("votes", "is_correct", "correct")


def _types(entry: Row) -> list[str]:
    if not isinstance(entry.get("question_type"), list):
        return [VERSION_1_TYPES[str(entry["category"])]]
    return [
        column_key(name).removeprefix("pattern_recognition_") for name in entry["question_type"]
    ]


def _questions_in(path: Path, document: Document) -> Iterator[tuple[list[str], Row, str]]:
    """Yield each question's ids, its row and its person. The first id is the question's own."""
    for position, row in enumerate(document.rows, 1):
        if "qa" in row:
            yield from _questions_of_conversation(row)
        else:  # The file is PERSON/QA_all/QA.json.
            person = path.resolve().parent.parent.name
            yield [f"{person}-q{position:03d}"], row, person


def _questions_of_conversation(conversation: Row) -> Iterator[tuple[list[str], Row, str]]:
    person = conversation["sample_id"]
    names = [person]
    if speaker := part(conversation, "conversation", "speaker_a"):
        names.append(speaker)
    for position, row in enumerate(conversation["qa"]):
        if "question_id" in row:
            yield [row["question_id"]], row, person
        else:
            yield [f"{name}_q{position}" for name in names], row, person


def read_questions(files: QuestionFiles) -> Index:
    entries = []
    aliases: dict[str, str] = {}
    for path, document in files:
        for (key, *other_ids), row, person in _questions_in(path, document):
            entry = index_entry(row["question"], [row.get("answer")], person, types=_types(row))
            entries.append((key, entry))
            aliases |= dict.fromkeys(other_ids, key)
    return {"questions": by_id(entries), "aliases": aliases}


def _judged(id_key: str, answer_key: str, votes_key: str, row: Row) -> Item:
    """Read a row, whose verdict is the majority of its votes if it has any."""
    recorded = verdict(row.get("is_correct", row.get("correct")))
    scores = _majority(row.get(votes_key), votes_key) or recorded
    reason = text(row.get("reasoning") or row.get("judge_reasoning"))
    extra = {"overruled": bool(recorded) and recorded != scores}
    return Item(text(row[id_key]), answer(row, answer_key), scores, reason, extra)


def _majority(votes: Any, label: str) -> list[float]:
    """Return the majority's score, or an empty list without votes. A failed vote is a wrong one."""
    if not isinstance(votes, dict):
        return []
    counts = {
        name: number(votes.get(name, 0), f"{label}.{name}", 1000)
        for name in ("correct", "wrong", "failed")
    }
    cast = sum(counts.values())
    return verdict(2 * counts["correct"] > cast) if cast else []


def _count(value: Any) -> str | None:
    return str(value) if type(value) is int else None


def _read_official(reading: Reading) -> Run:
    read = partial(_judged, "question_id", "generated_answer", "judge_votes")
    fields = reading.document.fields
    metadata = fields.get("metadata")
    return Run(
        reading.items(fields["detailed_results"], read, "detailed_results"),
        {"judge": part(metadata, "model"), "votes": _count(part(metadata, "num_runs"))},
        claimed=fields.get("accuracy"),
        claimed_items=fields.get("total_questions"),
    )


def _read_wirecat(reading: Reading) -> Run:
    read = partial(_judged, "id", "answer", "votes")
    fields = reading.document.fields
    key = reading.choose(fields["runs"])
    run = fields["runs"][key]
    label = _rows_key(run)
    return Run(
        reading.items(part(run, label), read, label),
        {"judge": fields.get("judge_model"), "votes": _count(fields.get("votes"))},
        claimed_items=part(run, "questions"),
        ceiling=bool(GOLD_EVIDENCE.search(key)),
        mentions_oracle="oracle" in key.lower(),
    )


def _rows_key(run: Any) -> str:
    """Return the key of a run's rows, which differs between WireCat's report and judge file."""
    return "per_question" if part(run, "per_question") else "results"


def _is_wirecat(document: Document) -> bool:
    runs = document.fields.get("runs")
    if not isinstance(runs, dict):
        return False
    return any(_has_keys(part(run, _rows_key(run)), "id", _WIRECAT_KEYS) for run in runs.values())


def _is_official(document: Document) -> bool:
    rows = document.fields.get("detailed_results")
    return _has_keys(rows, "question_id", ("is_correct", "judge_votes"))


def _has_keys(rows: Any, id_key: str, verdict_keys: tuple[str, ...]) -> bool:
    early = [row for row in rows[:5] if isinstance(row, dict)] if isinstance(rows, list) else []
    return any(id_key in row and not row.keys().isdisjoint(verdict_keys) for row in early)


def _is_two_people(run: Run, questions: dict[str, IndexEntry]) -> bool:
    theirs = set()
    for person in TWO_PEOPLE:
        own = {key for key in questions if person in column_key(key).split("_")}
        if not own:
            return False
        theirs |= own
    return theirs == {item.id for item in run.items}


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    for item in run.items:
        if item.extra.get("overruled"):
            message = "The row's verdict is not the majority of its own votes. The votes count."
            at_question(place.findings, item.id).note("verdict_against_votes", message)
    if SUBSET_KEY in run.conditions and _is_two_people(run, questions):
        count = f"{len(run.items):,} of {len(questions):,} questions"
        run.conditions[SUBSET_KEY] = f"{count} (two people)"
    by_type = rate_by(run.items, lambda item: set(questions[item.id]["types"]))
    return {
        "micro": percent(map(score_of, run.items)),
        "macro": mean(by_type.values()),
        **by_type,
    }


ENGINE = QuestionSet(
    read_questions,
    (
        Layout("official", _is_official, _read_official),
        Layout("WireCat judge file or report", _is_wirecat, _read_wirecat),
    ),
    measure,
    id_hint=(
        "Ids like person-q007 need the folder of QA.json files as the release; "
        "others, the conversation edition."
    ),
    folder_pattern="QA.json",
    by_content=True,
    oracle=Oracle("mode", "gold evidence"),
)
