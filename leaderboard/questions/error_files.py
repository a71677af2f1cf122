"""Read a list of faulty questions, from a CSV or from the JSON of LoCoMo's public audit."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.benchmark import ReleaseError
from validation.files.tables import column_key, read_table
from validation.findings import Fault
from validation.limits import MIB
from validation.questionsets.values import as_score
from validation.text import printable, show, size

MOST_BYTES = 16 * MIB
AUDIT_SOURCE = "dial481/locomo-audit (CC BY-NC 4.0)"
HARMLESS_KINDS = ("wrong_citation",)  # the audit's errors that leave the gold right
_OTHER_NAMES = {"question_id": "id", "error_type": "kind", "reasoning": "finding"}


@dataclass(frozen=True)
class Finding:
    id: str
    kind: str
    text: str
    correct_answer: str
    source: str
    spoils_gold: bool


def read_findings(path: Path, source: str = "") -> list[Finding]:
    """Read the file's findings. Those that name no source get the given `source`."""
    if path.stat().st_size > MOST_BYTES:
        raise ReleaseError(f"{path.name} is past the limit of {size(MOST_BYTES)}.")
    try:
        rows = _rows(path.read_text(encoding="utf-8-sig"))
        return [_finding(where, row, source) for where, row in rows]
    except UnicodeDecodeError:
        raise ReleaseError(f"{path.name} is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    except Fault as fault:
        raise ReleaseError(f"{path.name}: {fault.message}") from None
    except (ValueError, RecursionError) as error:
        raise ReleaseError(f"{path.name}: {error}") from None


def _rows(text: str) -> list[tuple[str, Any]]:
    if text.lstrip().startswith("["):
        return [(f"Entry {number}", row) for number, row in enumerate(json.loads(text), 1)]
    table = read_table(text, lambda keys: {"id", "finding"} <= set(map(_usual_name, keys)))
    if table is None:
        raise ValueError("a JSON list, or a table with the columns id and finding, is expected.")
    return [(f"Line {line}", row) for line, row in table]


def _usual_name(name: str) -> str:
    return _OTHER_NAMES.get(column_key(name), column_key(name))


def _finding(where: str, written: Any, source: str) -> Finding:
    if not isinstance(written, dict):
        raise ValueError(f"{where} is {show(written)}; an object is expected.")
    row = {
        _usual_name(name): printable(str(value).strip(), 5000)
        for name, value in written.items()
        if value is not None
    }
    is_audit = row.get("id", "").startswith("locomo_") and "error_type" in written
    row["source"] = row.get("source") or source or (AUDIT_SOURCE if is_audit else "")
    for name in ("id", "finding"):
        if not row.get(name):
            raise ValueError(f"{where} has no {name}.")
    if not row["source"]:
        raise ValueError(f"{where} has no source. Add that column, or give --source.")
    kind = column_key(row.get("kind", ""))
    return Finding(
        id=row["id"],
        kind=kind.replace("_", " ")[:60],
        text=row["finding"],
        correct_answer=row.get("correct_answer", ""),
        source=row["source"],
        spoils_gold=_spoils_gold(where, row.get("spoils_gold", ""), kind),
    )


def _spoils_gold(where: str, stated: str, kind: str) -> bool:
    if not stated:
        return kind not in HARMLESS_KINDS
    if (answer := as_score(stated)) is None:
        raise ValueError(f"{where}: spoils_gold is {show(stated)}; yes or no is expected.")
    return bool(answer)
