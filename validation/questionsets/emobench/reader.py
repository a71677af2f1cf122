"""This module reads and scores emo-bench's retrieval runs, and its runs that judges have rated."""

import re
from collections import defaultdict
from typing import Any

from validation.benchmark import Index
from validation.findings import Fault, Place, too_many
from validation.questionsets import layouts
from validation.questionsets.emobench.formulas import alpha, chain_score, recall_at_3
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.rates import Metrics, mean, rate_by
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, mapping, number, part, sequence, text

CORE_AXES = ("rel", "spec", "act")
AXES = (*CORE_AXES, "stateful", "multi_signal")
# A test's own axis has this weight, and the core axes have the rest.
OWN_WEIGHT = {"core": 0, "stateful": 0.3, "chain": 0.5, "multi_signal": 0.6}
# Every retrieval run has these conditions.
RETRIEVAL = {
    "metric": "R@3",
    "judges": "none",
    "judge_prompt": "none",
    "labelling": "none",
    "systems": "none",
}
MOST_RETRIEVED = 1000
Ratings = dict[str, list[float]]  # The key is an axis.


def read_questions(files: QuestionFiles) -> Index:
    _, document = files[0]
    entries = []
    for test in document.fields["tests"]:
        kind = test.get("test_type") or test["category"]
        if kind not in OWN_WEIGHT:
            raise ValueError(kind)
        ideal = list(map(text, test.get("ideal_top_3_event_ids", ())))
        chain = list(map(text, test.get("ideal_chain", ())))
        pair = text(test.get("pair_id"))
        key = text(test["id"])
        gold = f"events {', '.join(ideal or chain)}"
        entry = index_entry(test["user_query"], [gold], kind, ideal=ideal, chain=chain, pair=pair)
        entries.append((key, entry))
    return {"questions": by_id(entries)}


def _retrieval(key: str, events: Any) -> Item:
    if isinstance(events, str):
        events = re.findall(r"\d+", events)
    events = sequence(events, "The retrieved events")
    ids = [text(event, "An event's id") for event in events[:MOST_RETRIEVED]]
    return Item(key, [", ".join(ids)], extra={"failure": "Missed an ideal event"})


def _read_retrieval(reading: Reading) -> Run:
    fields = reading.document.fields
    systems = []
    for row in fields["per_test"]:
        if isinstance(row, dict):
            systems += [key.removesuffix("_top_5") for key in row if key.endswith("_top_5")]
    system = reading.choose(systems) or "retrieved"

    def read(row: Row) -> Item:
        return _retrieval(text(row["test_id"]), row[f"{system}_top_5"])

    return Run(
        reading.items(fields["per_test"], read, "per_test"),
        claimed=fields.get("overall_recall_at_3"),
        claimed_items=fields.get("n_tests"),
    )


def _ratings(row: Row, system: str) -> Ratings:
    verdicts = mapping(row.get("verdicts") or {}, "verdicts").values()
    usable = [given for given in verdicts if isinstance(given, dict) and "error" not in given]
    ratings = {}
    for axis in AXES:
        key = f"{system}_{axis}"
        values = [given[key] for given in usable if given.get(key) is not None]
        ratings[axis] = [number(value, key, 10) for value in values]
    return ratings


def _is_rated(item: Item) -> bool:
    return any(item.extra["ratings"].values())


def _read_judged(reading: Reading) -> Run:
    fields = reading.document.fields
    systems = sorted(layouts.keys_under(fields["tests"], "retrievals"))
    judges = sorted(layouts.keys_under(fields["tests"], "verdicts"))
    if len(systems) > 100:
        raise too_many("100 systems")
    system = reading.choose(systems)

    def read(row: Row) -> Item:
        item = _retrieval(text(row["test_id"]), part(row, "retrievals", system) or [])
        item.extra = {
            "ratings": _ratings(row, system),
            "units": [_ratings(row, other) for other in systems],  # Alpha is worked out from these.
        }
        return item

    items = reading.items(fields["tests"], read, "tests")
    if not any(map(_is_rated, items)):
        raise Fault(
            "file_unjudged",
            "No judge has rated this system. Run the judges, or send a retrieval run.",
        )
    _share_ratings_within_pairs(items, reading.index["questions"])
    conditions = {"metric": "judged", "judges": " + ".join(judges), "systems": " + ".join(systems)}
    claimed = part(fields, "aggregate", system, "overall_weighted_mean")
    return Run(items, conditions, claimed=claimed, claimed_scale=10, rated=True)


def _share_ratings_within_pairs(items: list[Item], questions: dict[str, IndexEntry]) -> None:
    """Copy a pair's ratings, which are recorded on one of its tests, to the other test."""
    by_pair: dict[str, Ratings] = {}
    for item in filter(_is_rated, items):
        if pair := part(questions, item.id, "pair"):
            by_pair.setdefault(pair, item.extra["ratings"])
    for item in items:
        pair = part(questions, item.id, "pair")
        if pair in by_pair and not _is_rated(item):
            item.extra["ratings"] = by_pair[pair]


def _recalls(item: Item, question: IndexEntry) -> list[float]:
    return [recall_at_3(given, question["ideal"]) for given in item.answers]


def _sorted_ratings(item: Item) -> Ratings:
    ratings = item.extra.get("ratings", {})
    return {axis: sorted(values) for axis, values in ratings.items() if values}


def judge(item: Item, question: IndexEntry) -> None:
    if "ratings" not in item.extra:
        item.scores = _recalls(item, question)
        return
    kind = question["group"]
    axes = {axis: mean(ratings) for axis, ratings in item.extra["ratings"].items()}
    core = sum(axes[axis] or 0 for axis in CORE_AXES) / 3
    axes |= {"chain": None, "core": None}
    if kind == "chain":
        axes["chain"] = chain_score(item.answers[0], question["chain"] or question["ideal"])
    elif axes["rel"] is not None:
        axes["core"] = core
    weight = OWN_WEIGHT[kind]
    rating = (1 - weight) * core + weight * (axes[kind] or 0)
    item.scores = [rating / 10]
    item.extra |= {"axes": axes, "failure": "Rated below 10"}


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    def groups_of(item: Item) -> list[str]:
        kind = questions[item.id]["group"]
        groups = ["r3", f"r3_{kind}"]
        return groups if kind == "chain" else [*groups, "r3_without_chain"]

    recalls = [Item(item.id, scores=_recalls(item, questions[item.id])) for item in run.items]
    metrics: Metrics = dict(rate_by(recalls, groups_of))
    if run.conditions.get("metric") == "judged":
        return metrics | _judged_metrics(run.items)
    run.conditions |= RETRIEVAL
    return metrics


def _judged_metrics(items: list[Item]) -> Metrics:
    by_axis = defaultdict(list)
    units = []
    for item in items:
        units += item.extra["units"]
        for axis, rating in item.extra["axes"].items():
            if rating is not None:
                by_axis[axis].append(rating)
    metrics = {f"judged_{axis}": mean(ratings) for axis, ratings in by_axis.items()}
    for axis in AXES:
        metrics[f"alpha_{axis}"] = alpha([unit[axis] for unit in units])
    metrics["judged"] = mean(10 * item.scores[0] for item in items)
    return metrics


ENGINE = QuestionSet(
    read_questions,
    (
        Layout(
            "retrieval run",
            lambda document: layouts.has_list(document, "per_test", "test_id"),
            _read_retrieval,
        ),
        Layout(
            "judged run",
            lambda document: layouts.has_list(document, "tests", "test_id"),
            _read_judged,
        ),
        layouts.plain_layout(lambda key, row: _retrieval(key, row["answer"])),
    ),
    measure,
    id_hint=(
        "Ids are the corpus's own, such as T1. "
        "The public fixture and the private corpus are different releases."
    ),
    judge=judge,
    also_scored=_sorted_ratings,
    answers_are_ids=True,
)
