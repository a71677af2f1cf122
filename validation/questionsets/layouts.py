"""Layouts that several benchmarks share."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from validation.files.tables import column_key, read_number
from validation.findings import Fault
from validation.questionsets.documents import Document
from validation.questionsets.model import (
    Item,
    Layout,
    Reading,
    Row,
    Run,
    answer,
    mapping,
    number,
    part,
    text,
    verdict,
)
from validation.text import listing, show

_TIDY_KEYS = re.compile(r"[a-z_]*")  # which need no respelling


def _read_mem0(reading: Reading) -> Run:
    fields, metadata = reading.document.fields, reading.document.fields.get("metadata")
    judged = [
        row["cutoff_results"]
        for row in fields["evaluations"]
        if isinstance(part(row, "cutoff_results"), dict)
    ]
    cutoff = reading.choose(dict.fromkeys(key for results in judged for key in results))

    def read(row: Row) -> Item:
        result = mapping(part(row, "cutoff_results", cutoff) or {}, cutoff)
        has_score = result.get("score") is not None and result.get("judgment") != "ERROR"
        scores = (
            [float(number(result["score"], "score", 1) >= 0.5)]
            if has_score
            else verdict(result.get("judgment"))
        )
        return Item(
            text(row["question_id"]),
            answer(result, "generated_answer"),
            scores,
            text(result.get("reason")),
        )

    items = reading.items(fields["evaluations"], read, "evaluations")
    with_verdict = {item.id for item in items if item.scores}
    overall, merged = (
        part(fields, "metrics_by_cutoff", cutoff, "overall"),
        part(metadata, "merged_from_questions"),
    )
    reader, judge = (("answerer_model", "generation_model"), ("judge_model", "model"))
    return Run(
        [
            item for item in items if item.scores or item.id not in with_verdict
        ],  # an id may also be listed unjudged
        {
            name: part(metadata, new) or part(metadata, old)
            for name, (new, old) in (("model", reader), ("judge", judge))
        },
        claimed=part(overall, "accuracy" if part(overall, "pass_rate") is None else "pass_rate"),
        claimed_scale=100,
        claimed_items=part(overall, "total"),
        merged=len(set(merged.split(","))) if merged and isinstance(merged, str) else 0,
    )


def _read_amb(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        return Item(
            text(row["query_id"]),
            answer(row, "answer"),
            verdict(row.get("correct")),
            text(row.get("judge_reason")),
        )

    fields = reading.document.fields
    return Run(
        reading.items(fields["results"], read, "results"),
        {"model": fields.get("answer_llm"), "judge": fields.get("judge_llm")},
        claimed=fields.get("accuracy"),
        claimed_items=fields.get("total_queries"),
        ceiling=fields.get("oracle") is True,
    )


def has_list(document: Document, name: str, key: str) -> bool:
    """Whether the member is a list of rows with this key."""
    rows = document.fields.get(name)
    return isinstance(rows, list) and any(isinstance(row, dict) and key in row for row in rows[:5])


MEM0 = Layout(
    "Mem0 memory-benchmarks",
    lambda document: has_list(document, "evaluations", "question_id"),
    _read_mem0,
)
AMB = Layout("AMB", lambda document: has_list(document, "results", "query_id"), _read_amb)


def plain_layout(read_item: Callable[[str, Row], Item]) -> Layout:
    """Our own: id, answer, verdict and perhaps pass. `read_item` reads one row, whose keys are in lower case."""

    def recognises(document: Document) -> bool:
        keys = set(
            map(
                column_key,
                {key for row in document.rows[:5] if isinstance(row, dict) for key in row},
            )
        )
        return ("id" in keys and not keys.isdisjoint(("answer", "verdict"))) or {
            "question_id",
            "verdict",
        } <= keys

    def read_row(row: Row) -> tuple[int, Item]:
        if not _TIDY_KEYS.fullmatch("".join(row)):
            row = {key.strip().lower(): value for key, value in row.items()}
        key = text(
            row["question_id"] if "question_id" in row and "id" not in row else row["id"], "id"
        ).strip()
        return _pass_number(row.get("pass")), read_item(key, row)

    def read(reading: Reading) -> Run:
        passes: dict[str, dict[int, Item]] = defaultdict(dict)
        aliases, questions, strays = reading.index["aliases"], reading.index["questions"], []
        for position, item in reading.each(reading.document.rows, read_row):
            key = aliases.get(item.id, item.id)
            if key not in questions or passes[key].setdefault(position, item) is not item:
                strays.append(item)  # the engine says what is wrong with them
        every = sorted(set().union(*passes.values()))
        for key, own in passes.items():
            if len(own) != len(every):
                message = f"It is in pass {listing(sorted(own))} of {listing(every)}; every pass needs every question."
                reading.findings.at(f"questions/{key}").problem(
                    "pass_missing", f"{message} Add the rest."
                )
        return Run([*map(_joined, passes.values()), *strays])

    return Layout("plain", recognises, read)


def _pass_number(value: Any) -> int:
    if value in (None, ""):
        return 1
    try:
        position = read_number(str(value))
    except ValueError:
        position = -1.0
    if position < 0 or not position.is_integer():
        raise Fault(
            "wrong_type",
            f"pass is {show(value)}; the number of a pass is expected. Verdicts go under verdict.",
        )
    return int(position)


def _joined(by_pass: dict[int, Item]) -> Item:
    if len(by_pass) == 1:
        return next(iter(by_pass.values()))
    passes = [by_pass[position] for position in sorted(by_pass)]
    answers = [given for item in passes for given in item.answers]
    scores = [score for item in passes for score in item.scores]
    return Item(
        passes[0].id, answers, scores if len(scores) == len(passes) else [], extra=passes[0].extra
    )


PLAIN = plain_layout(lambda key, row: Item(key, answer(row, "answer"), verdict(row.get("verdict"))))
