"""The WireCat agent-memory set. It needs no judge: answers are held against the key."""

import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

from validation.benchmark import Index
from validation.files.tables import column_key
from validation.findings import Place
from validation.questionsets import layouts, model
from validation.questionsets.documents import Document
from validation.questionsets.engine import Metrics, QuestionSet
from validation.questionsets.model import Item, Layout, Question, Reading, Row, Run, part, text
from validation.sums import percentile

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNT = re.compile(r"([0-9](?:[, ]*[0-9]){0,60}(?:\.[0-9]{1,60})?) ?(k\b)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(r"(?<![0-9])([0-9]{1,2}):([0-9]{2})")
_COUNT = re.compile(rf"[0-9]{{1,60}}|\b(?:{'|'.join(COUNTS)})\b")


def _amount(words: str) -> str | None:
    if not (match := _AMOUNT.search(words)):
        return None
    return str(
        (
            Decimal(match[1].replace(",", "").replace(" ", "")) * (1000 if match[2] else 1)
        ).normalize()
    )


def _datetime(words: str) -> str | None:
    time = (day := _DATE.search(words)) and _TIME.search(words, day.end())
    return f"{day[0]} {int(time[1])}:{time[2]}" if day and time else None


def _count(words: str) -> str | None:
    match = _COUNT.search(words)
    return str(COUNTS.index(match[0]) if match[0] in COUNTS else int(match[0])) if match else None


FORMS: dict[str, Callable[[str], str | None]] = {
    "amount": _amount,
    "datetime": _datetime,
    "date": lambda words: match[0] if (match := _DATE.search(words)) else None,
    "weekday": lambda words: next((day for day in DAYS if day in words), None),
    "count": _count,
    "": lambda words: None,
}


def _readings(given: str, form: str) -> tuple[str, str]:
    """An answer as the strict metric compares it, and as the usual one does."""
    strict = model.folded(given)
    words = strict.partition(" ")[2] if strict.startswith(("the ", "an ", "a ")) else strict
    return strict, FORMS[form](words) or words


def _version_3_family(key: str) -> str:
    number = int(key[1:]) if re.fullmatch(r"q[0-9]{2}", key) else 50
    if number in (37, 38, 46, 47):
        return "not recorded"
    return "money" if number <= 13 else "calendar" if number <= 29 else "people and decisions"


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    rows, entries = files[0][1].rows, []
    is_version_3 = len(rows) == 50 and any(row.get("form") for row in rows)
    for row in rows:
        key, form = text(row.get("id") or row["question_id"]), row.get("form") or ""
        own = {
            "form": form,
            "strict": [_readings(text(one), form)[0] for one in row["answers"]],
            "accepted": [_readings(text(one), form)[1] for one in row["answers"]],
            "stale": [_readings(text(one), form)[1] for one in row.get("stale_answers", ())],
            "sources": sorted(
                set(row["sources"] if "sources" in row else row["required_citations"])
            ),
        }
        family = row.get("family") or (_version_3_family(key) if is_version_3 else "questions")
        entries.append(
            (
                key,
                model.question(
                    row.get("question", key),
                    row["answers"],
                    family,
                    family=column_key(family),
                    **own,
                ),
            )
        )
    return {"questions": model.by_id(entries)}


def _prediction(key: str, row: Row) -> Item:
    citations = row.get("citations") or []
    citations = (
        citations.split() if isinstance(citations, str) else model.sequence(citations, "citations")
    )
    return Item(
        key,
        [text(row["answer"])],
        extra={"citations": sorted({text(one, "A citation") for one in citations})},
    )


PREDICTIONS = layouts.plain_layout(_prediction)


def _is_predictions(document: Document) -> bool:
    is_timings = document.has_rows_with("seconds")  # per-question.json has answers too
    return not is_timings and PREDICTIONS.recognises(document)


def _read(reading: Reading) -> Run:
    run = PREDICTIONS.read(reading)
    manifest = next(
        (other.fields for other in reading.others if "corpus_sha256" in other.fields), {}
    )
    agent = manifest.get("agent")
    run.conditions = {
        "harness": agent.partition(" (")[0] if isinstance(agent, str) else None,
        "model": manifest.get("model"),
    }
    run.claimed, run.claimed_scale = (
        part(manifest, "scores", "correct"),
        len(reading.index["questions"]),
    )
    timed = next(
        (other.rows for other in reading.others if other.has_rows_with("id", "seconds")), []
    )
    if seconds := _amounts(timed, "seconds"):
        run.figures |= {
            "median_latency_seconds": percentile(seconds, 0.5),
            "p95_latency_seconds": percentile(seconds, 0.95),
        }
    if cost := sum(_amounts(timed, "list_price_usd_estimate")):
        run.figures["total_cost_usd"] = cost
    return run


def _amounts(rows: list[Any], key: str) -> list[float]:
    """Empty unless every row has one."""
    values = [part(row, key) for row in rows]
    return (
        values if all(type(value) in (int, float) and 0 <= value < 1e9 for value in values) else []
    )


def judge(item: Item, question: Question) -> None:
    stale = exact = 0
    item.scores, failure = [], ""
    for given in item.answers:
        strict, value = _readings(given, question["form"])
        item.scores.append(float(value in question["accepted"]))
        stale += value in question["stale"]
        exact += strict in question["strict"]
        failure = failure or ("Said unknown" if value == "unknown" else "Wrong answer")
    is_cited, passes = item.extra["citations"] == question["sources"], len(item.answers)
    item.extra["rates"] = (model.score_of(item) * is_cited, stale / passes, exact / passes)
    item.extra["failure"] = "Stale answer" if stale else failure
    item.reason = "" if is_cited else "Its citations are not exactly those that the key requires."


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    rates = map(model.percent, zip(*(item.extra["rates"] for item in run.items), strict=True))
    by_family = model.rate_by(run.items, lambda item: [questions[item.id]["family"]])
    return {**dict(zip(("cited", "stale", "correct_strict"), rates, strict=True)), **by_family}


ENGINE = QuestionSet(
    read_questions,
    (Layout("predictions or plain", _is_predictions, _read),),
    measure,
    id_hint="Ids run from q01 to q50.",
    judge=judge,
)
