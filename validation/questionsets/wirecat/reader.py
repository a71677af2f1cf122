"""This module reads and scores the WireCat set, whose answers are compared with a key."""

import re
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from validation.benchmark import Index
from validation.files.tables import column_key
from validation.findings import Place
from validation.questionsets import layouts
from validation.questionsets.documents import Document
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, percent, rate_by
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, part, sequence, text
from validation.questionsets.wirecat.forms import comparable
from validation.sums import percentile
from validation.text import show

# This matches a citation between any usual separators, or in a list as Python or JSON writes one.
_CITATION = re.compile(r"""[^\s,;|\[\]{}()'"]+""")
_NOT_CITED = re.compile(r"gold|expected|required|retriev")
VERSION_2_RECORDS = 10_000
VERSION_3_RECORDS = 10_444
VERSION_3_CORPUS = "74290fb30bd1fd682d6f8b828f79c142f9314bb07e1f069f0571b056229db789"


class _Rates(NamedTuple):
    """Each rate is the share of an item's passes whose answer is of that kind."""

    cited: float  # The answer is right, and cites exactly the key's sources.
    stale: float
    exact: float


def _version_3_family(key: str) -> str:
    """Return a question's family from its number, since version 3's key names no families."""
    number = int(key[1:]) if re.fullmatch(r"q[0-9]{2}", key) else 50
    if number in (37, 38, 46, 47):
        return "not recorded"
    if number <= 13:
        return "money"
    if number <= 29:
        return "calendar"
    return "people and decisions"


def read_questions(files: QuestionFiles) -> Index:
    _, document = files[0]
    is_version_3 = len(document.rows) == 50 and any(row.get("form") for row in document.rows)
    entries = []
    for row in document.rows:
        key = text(row.get("id") or row["question_id"])
        usual_family = _version_3_family(key) if is_version_3 else "questions"
        entries.append((key, _entry(key, row, row.get("family") or usual_family)))
    return {"questions": by_id(entries)}


def _entry(key: str, row: Row, family: str) -> IndexEntry:
    form = row.get("form") or ""
    accepted = [comparable(text(one), form) for one in row["answers"]]
    stale = [comparable(text(one), form) for one in row.get("stale_answers", ())]
    sources = row["sources"] if "sources" in row else row["required_citations"]
    return index_entry(
        row.get("question", key),
        row["answers"],
        family,
        family=column_key(family),
        form=form,
        strict=[one.strict for one in accepted],
        accepted=[one.usual for one in accepted],
        stale=[one.usual for one in stale],
        sources=sorted(set(sources)),
    )


def _prediction(key: str, row: Row, column: str = "citations") -> Item:
    """Read a row as an item, whose citations are None if the row has no such column."""
    cited = sorted(_citations(row[column])) if column in row else None
    return Item(key, [text(row["answer"])], extra={"citations": cited})


def _citations(value: Any) -> set[str]:
    if isinstance(value, str):
        return set(_CITATION.findall(value))
    return {text(one, "A citation") for one in sequence(value or [], "citations")}


def _citation_column(rows: list[Any], questions: dict[str, IndexEntry]) -> str:
    """Return the column of citations: `citations`, or the only one with the key's records."""
    sources = {source for question in questions.values() for source in question["sources"]}
    citing = set()
    for row in rows[:100]:
        for name, value in row.items() if isinstance(row, dict) else ():
            column = name.strip().lower()
            if column == "citations":
                return column
            if column != "answer" and not sources.isdisjoint(_CITATION.findall(str(value)[:5000])):
                citing.add(column)
    # The key's own sources, or all that was retrieved, may be there too.
    citing = {name for name in citing if not _NOT_CITED.search(name)}
    return citing.pop() if len(citing) == 1 else "citations"


PREDICTIONS = layouts.plain_layout(_prediction)


def _is_predictions(document: Document) -> bool:
    is_timings = document.has_rows_with("seconds")  # per-question.json has answers too.
    return not is_timings and PREDICTIONS.recognises(document)


def _read(reading: Reading) -> Run:
    questions = reading.index["questions"]
    column = _citation_column(reading.document.rows, questions)
    run = layouts.plain_layout(partial(_prediction, column=column)).read(reading)
    manifest = next(
        (other.fields for other in reading.others if "corpus_sha256" in other.fields), {}
    )
    agent = manifest.get("agent")
    run.conditions = {
        "harness": agent.partition(" (")[0] if isinstance(agent, str) else None,
        "model": manifest.get("model"),
        "records": _other_corpus(manifest, questions),
    }
    run.claimed = part(manifest, "scores", "correct")
    run.claimed_scale = len(questions)
    timed = next(
        (other.rows for other in reading.others if other.has_rows_with("id", "seconds")), []
    )
    if seconds := _amounts(timed, "seconds"):
        run.figures["median_latency_seconds"] = percentile(seconds, 0.5)
        run.figures["p95_latency_seconds"] = percentile(seconds, 0.95)
    if cost := sum(_amounts(timed, "list_price_usd_estimate")):
        run.figures["total_cost_usd"] = cost
    return run


def _other_corpus(manifest: Row, questions: dict[str, IndexEntry]) -> str | None:
    """Describe the corpus that the run was made on, or return None if it may be the usual one.

    A key names no corpus. Only version 3's has forms, and version 1's looks like version 2's.
    """
    version = part(manifest, "dataset", "fixture_version")
    records = part(manifest, "dataset", "records")
    corpus = manifest.get("corpus_sha256")
    if any(question["form"] for question in questions.values()):
        expected = [(version, 3), (records, VERSION_3_RECORDS), (corpus, VERSION_3_CORPUS)]
    else:
        expected = [(version, 2), (records, VERSION_2_RECORDS)]
    if all(not stated or stated == usual for stated, usual in expected):
        return None
    count = f"{records:,}" if type(records) is int else "all"
    return f"version {show(version, 10)} (corpus {str(corpus)[:8]}), {count}"


def _amounts(rows: list[Any], key: str) -> list[float]:
    """Return each row's amount under this key, or an empty list if any row lacks it."""
    values = [part(row, key) for row in rows]
    if all(type(value) in (int, float) and 0 <= value < 1e9 for value in values):
        return values
    return []


def _citations_by_pass(item: Item) -> list[list[str] | None]:
    return [own["citations"] for own in item.extra.get("passes", [item.extra])]


def _sorted_citations(item: Item) -> list[list[str]]:
    return sorted(citations or [] for citations in _citations_by_pass(item))


def judge(item: Item, question: IndexEntry) -> None:
    answers = [comparable(given, question["form"]) for given in item.answers]
    item.scores = [1.0 if given.usual in question["accepted"] else 0.0 for given in answers]
    stale = [given for given in answers if given.usual in question["stale"]]
    exact = [given for given in answers if given.strict in question["strict"]]
    by_pass = _citations_by_pass(item)
    cited = [(citations or []) == question["sources"] for citations in by_pass]
    item.extra["has_citations"] = any(citations is not None for citations in by_pass)
    item.extra["rates"] = _Rates(
        cited=sum(compress(item.scores, cited)) / len(answers),
        stale=len(stale) / len(answers),
        exact=len(exact) / len(answers),
    )
    if stale:
        item.extra["failure"] = "Stale answer"
    elif answers[0].usual == "unknown":
        item.extra["failure"] = "Said unknown"
    else:
        item.extra["failure"] = "Wrong answer"
    if not all(cited):
        item.reason = "Its citations are not exactly those that the key requires."
        item.extra["shortfall"] = "Right, but not cited"


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    rates: list[_Rates] = [item.extra["rates"] for item in run.items]
    has_citations = any(item.extra["has_citations"] for item in run.items)
    if not has_citations:
        place.note("citations_missing", "The file has no citations, so Cited is not scored.")
        for item in run.items:
            item.reason = item.extra["shortfall"] = ""
    return {
        "cited": percent(rate.cited for rate in rates) if has_citations else None,
        "stale": percent(rate.stale for rate in rates),
        "correct_strict": percent(rate.exact for rate in rates),
        **rate_by(run.items, lambda item: [questions[item.id]["family"]]),
    }


ENGINE = QuestionSet(
    read_questions,
    (Layout("predictions or plain", _is_predictions, _read),),
    measure,
    id_hint="Ids run from q01 to q50.",
    judge=judge,
    also_scored=_sorted_citations,
)
