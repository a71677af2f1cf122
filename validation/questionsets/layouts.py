"""This module reads the layouts that several benchmarks share."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from validation.files.tables import column_key, read_number
from validation.findings import wrong_value
from validation.questionsets.documents import PLAIN_HEADERS, Document
from validation.questionsets.failures import JUDGE_FAILED, says_error
from validation.questionsets.passes import join_passes
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, answer, mapping, number, part, text, verdict
from validation.text import show

_TIDY_KEYS = re.compile(r"[a-z_]*")  # Such keys need no respelling.


def _read_mem0(reading: Reading) -> Run:
    fields = reading.document.fields
    metadata = fields.get("metadata")
    cutoff = reading.choose(keys_under(fields["evaluations"], "cutoff_results"))
    items = reading.items(fields["evaluations"], lambda row: _mem0_item(row, cutoff), "evaluations")
    # A question that has a verdict may be listed a second time without one.
    judged_ids = {item.id for item in items if item.scores}
    items = [item for item in items if item.scores or item.id not in judged_ids]
    conditions = {
        "model": part(metadata, "answerer_model") or part(metadata, "generation_model"),
        "judge": part(metadata, "judge_model") or part(metadata, "model"),
    }
    overall = part(fields, "metrics_by_cutoff", cutoff, "overall")
    claimed = part(overall, "pass_rate")
    if claimed is None:
        claimed = part(overall, "accuracy")
    merged = part(metadata, "merged_from_questions")
    return Run(
        items,
        conditions,
        claimed=claimed,
        claimed_scale=100,
        claimed_items=part(overall, "total"),
        mentions_oracle=isinstance(metadata, dict) and "oracle" in show(metadata, 5000).lower(),
        merged=len(set(merged.split(","))) if merged and isinstance(merged, str) else 0,
    )


def _mem0_item(row: Row, cutoff: str) -> Item:
    result = mapping(part(row, "cutoff_results", cutoff) or {}, cutoff)
    if result.get("score") is None or result.get("judgment") == "ERROR":
        scores = verdict(result.get("judgment"))
    else:
        scores = verdict(number(result["score"], "score", 1) >= 0.5)
    key = text(row["question_id"])
    extra = {"failure": JUDGE_FAILED} if says_error(result.get("judgment")) else {}
    item = Item(key, answer(result, "generated_answer"), scores, text(result.get("reason")), extra)
    item.rows = [_shared_fields(row) | result]
    return item


def _shared_fields(row: Row) -> Row:
    """Return what holds for every cutoff. Of several cutoffs, only one saw a whole list of hits."""
    shared = {name: value for name, value in row.items() if name != "cutoff_results"}
    cutoffs = row.get("cutoff_results")
    if isinstance(cutoffs, dict) and len(cutoffs) > 1:
        return {name: value for name, value in shared.items() if type(value) in (int, float)}
    return shared


def keys_under(rows: list[Any], name: str) -> list[str]:
    """Return the distinct keys of the objects that rows have under this name, in order."""
    found: Row = {}
    for row in rows:
        if isinstance(members := part(row, name), dict):
            found |= members
    return list(found)


def has_list(document: Document, name: str, key: str) -> bool:
    """Return whether the document has a list of this name, whose rows have this key."""
    rows = document.fields.get(name)
    return isinstance(rows, list) and any(isinstance(row, dict) and key in row for row in rows[:5])


def _is_mem0(document: Document) -> bool:
    rows = document.fields.get("evaluations")
    has_ids = has_list(document, "evaluations", "question_id")
    return has_ids and any(part(row, "cutoff_results") for row in rows or ())


MEM0 = Layout("Mem0 memory-benchmarks", _is_mem0, _read_mem0)


def with_plain_names(document: Document, fields: Mapping[str, str]) -> Document:
    """Return the document with each field that was given a role copied under that role's name."""

    def renamed(row: Any) -> Any:
        if not isinstance(row, dict):
            return row
        found = {}
        for role, path in fields.items():
            value = row.get(path, row.get(column_key(path), part(row, *path.split("."))))
            if value is not None:
                found[role] = value
        return row | found

    return replace(document, rows=list(map(renamed, document.rows)))


def plain_layout(read_item: Callable[[str, Row], Item]) -> Layout:
    """Return Memboard's own layout, whose rows have id, answer, verdict and perhaps pass.

    `read_item` is given a question's id and its row, whose keys are in lower case.
    """
    return Layout("plain", _is_plain, lambda reading: _read_plain(reading, read_item))


def _is_plain(document: Document) -> bool:
    keys = {column_key(key) for row in document.rows[:5] if isinstance(row, dict) for key in row}
    return any(header <= keys for header in PLAIN_HEADERS)


def _read_plain(reading: Reading, read_item: Callable[[str, Row], Item]) -> Run:
    def read_row(row: Row) -> tuple[Item, int]:
        if not _TIDY_KEYS.fullmatch("".join(row)):
            row = {key.strip().lower(): value for key, value in row.items()}
        id_key = "question_id" if "question_id" in row and "id" not in row else "id"
        key = text(row[id_key], "id").strip()
        return read_item(key, row), _pass_number(row.get("pass"))

    aliases = reading.index["aliases"]
    questions = reading.index["questions"]
    passes: dict[str, dict[int, Item]] = defaultdict(dict)  # It is keyed by question and pass.
    strays = []  # The engine will report these unknown or repeated rows.
    for item, pass_number in reading.matched(reading.document.rows, read_row):
        key = aliases.get(item.id, item.id)
        if key not in questions or pass_number in passes[key]:
            strays.append((item, pass_number))
        else:
            passes[key][pass_number] = item
    numbers = sorted(set().union(*passes.values()))
    repeats = [replace(item, pass_index=bisect_left(numbers, at)) for item, at in strays]
    return Run([*join_passes(passes, reading.findings), *repeats])


def _pass_number(value: Any) -> int:
    if value in (None, ""):
        return 1
    try:
        position = read_number(str(value))
    except ValueError:
        position = -1.0
    if position < 0 or not position.is_integer():
        raise wrong_value("pass", value, "the number of a pass", "Verdicts go under verdict.")
    return int(position)
