"""This module writes the CSV file of `memboard check --rows`, with a row for each question."""

import csv
from pathlib import Path

from validation.report import ItemOutcome, UsageRole
from validation.spreadsheets import inert

_USAGE_COLUMNS: dict[UsageRole, str] = {
    "latency": "latency_seconds",
    "input_tokens": "input_tokens",
    "cost": "cost_usd",
}
# Each column of text holds an outcome's lines that have one of these labels.
_TEXT_COLUMNS = {
    "question": ("Question", "Request"),
    "gold": ("Gold", "Check"),
    "answer": ("Answer", "Call"),
}


def write_rows(path: Path, outcomes: list[ItemOutcome]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["id", "group", *_TEXT_COLUMNS, "score", *_USAGE_COLUMNS.values(), "failure"]
        )
        writer.writerows(map(inert, _cells(outcome)) for outcome in outcomes)


def _cells(outcome: ItemOutcome) -> list[object]:
    texts = [
        "\n".join(line.text for line in outcome.lines if line.label in labels)
        for labels in _TEXT_COLUMNS.values()
    ]
    usage = [outcome.usage.get(role) for role in _USAGE_COLUMNS]
    return [outcome.id, outcome.group, *texts, outcome.score, *usage, outcome.failure]
