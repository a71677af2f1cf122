"""The empathic memory bench: retrieval runs, which are re-scored in full, and runs rated by several judges."""

import re
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

from validation.benchmark import Index
from validation.findings import Fault, Place
from validation.questionsets import layouts, model
from validation.questionsets.documents import Document
from validation.questionsets.engine import Metrics, QuestionSet
from validation.questionsets.model import Item, Layout, Question, Reading, Row, Run, part, text

CORE_AXES = ("rel", "spec", "act")
AXES = (*CORE_AXES, "stateful", "multi_signal")
OWN_WEIGHT = {
    "core": 0,
    "stateful": 0.3,
    "chain": 0.5,
    "multi_signal": 0.6,
}  # of a test's own axis, beside the core
RETRIEVAL = {
    "metric": "R@3",
    **dict.fromkeys(("judges", "judge_prompt", "labelling", "systems"), "none"),
}
MOST_RETRIEVED = 1000
Ratings = dict[str, list[float]]  # by axis


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    entries = []
    for test in files[0][1].fields["tests"]:
        kind, ideal = (
            test.get("test_type") or test["category"],
            list(map(text, test.get("ideal_top_3_event_ids", ()))),
        )
        if kind not in OWN_WEIGHT:
            raise ValueError
        own = {
            "ideal": ideal,
            "chain": list(map(text, test.get("ideal_chain", ()))),
            "pair": text(test.get("pair_id")),
        }
        gold = [f"events {', '.join(ideal or own['chain'])}"]
        entries.append((text(test["id"]), model.question(test["user_query"], gold, kind, **own)))
    return {"questions": model.by_id(entries)}


def _retrieval(key: str, events: Any) -> Item:
    events = (
        re.findall(r"\d+", events)
        if isinstance(events, str)
        else model.sequence(events, "The retrieved events")
    )
    ids = [text(event, "An event's id") for event in events[:MOST_RETRIEVED]]
    return Item(key, [", ".join(ids)], extra={"failure": "Missed an ideal event"})


def _read_retrieval(reading: Reading) -> Run:
    fields = reading.document.fields
    lists = (
        key
        for row in fields["per_test"]
        if isinstance(row, dict)
        for key in row
        if key.endswith("_top_5")
    )
    system = (
        reading.choose(dict.fromkeys(key.removesuffix("_top_5") for key in lists)) or "retrieved"
    )
    items = reading.items(
        fields["per_test"],
        lambda row: _retrieval(text(row["test_id"]), row[f"{system}_top_5"]),
        "per_test",
    )
    return Run(
        items, claimed=fields.get("overall_recall_at_3"), claimed_items=fields.get("n_tests")
    )


def _ratings(row: Row, system: str) -> Ratings:
    verdicts = model.mapping(row.get("verdicts") or {}, "verdicts").values()
    usable = [given for given in verdicts if isinstance(given, dict) and "error" not in given]
    keys = {axis: f"{system}_{axis}" for axis in AXES}
    return {
        axis: [model.number(v[key], key, 10) for v in usable if v.get(key) is not None]
        for axis, key in keys.items()
    }


def _read_judged(reading: Reading) -> Run:
    fields, questions = reading.document.fields, reading.index["questions"]
    rows = [row for row in fields["tests"] if isinstance(row, dict)]
    systems = sorted(
        {
            name
            for row in rows
            if isinstance(row.get("retrievals"), dict)
            for name in row["retrievals"]
        }
    )
    judges = sorted(
        {name for row in rows if isinstance(row.get("verdicts"), dict) for name in row["verdicts"]}
    )
    if len(systems) > 100:
        raise Fault("limit_records", "The file is past the limit of 100 systems. Send one run.")
    system = reading.choose(systems)

    def read(row: Row) -> Item:
        item = _retrieval(text(row["test_id"]), part(row, "retrievals", system) or [])
        item.extra = {
            "ratings": _ratings(row, system),
            "units": [_ratings(row, other) for other in systems],
        }
        return item

    items = reading.items(fields["tests"], read, "tests")
    if not any(ratings for item in items for ratings in item.extra["ratings"].values()):
        raise Fault(
            "file_unjudged",
            "No judge has rated this system. Run the judges, or send a retrieval run.",
        )
    pairs: dict[str, Ratings] = {}
    for item in sorted(items, key=lambda item: not any(item.extra["ratings"].values())):
        if pair := questions.get(item.id, {}).get(
            "pair"
        ):  # a pair's verdicts sit on one of its tests, and count for both
            shared = pairs.setdefault(pair, item.extra["ratings"])
            item.extra["ratings"] = (
                item.extra["ratings"] if any(item.extra["ratings"].values()) else shared
            )
    conditions = {"metric": "judged", "judges": " + ".join(judges), "systems": " + ".join(systems)}
    return Run(items, conditions, part(fields, "aggregate", system, "overall_weighted_mean"), 10)


def _events(given: str) -> list[str]:
    return given.split(", ") if given else []


def recall_at_3(given: str, ideal: list[str]) -> float:
    return len(set(_events(given)[:3]) & set(ideal)) / len(ideal) if ideal else 0.0


def chain_score(given: str, chain: list[str]) -> float:
    places = [chain.index(event) for event in dict.fromkeys(_events(given)) if event in chain]
    order = (
        model.mean(earlier < later for earlier, later in combinations(places, 2))
        if len(places) > 1
        else len(places)
    )
    return 10 * (order or 0) * len(places) / len(chain) if places else 0.0


def alpha(units: list[list[float]]) -> float | None:
    """Krippendorff's, at the interval level, as the benchmark computes it."""

    def spread(ratings: list[float]) -> tuple[float, int]:
        """The sum of squared differences over all pairs, and the number of pairs."""
        return len(ratings) * sum(x * x for x in ratings) - sum(ratings) ** 2, len(ratings) * (
            len(ratings) - 1
        ) // 2

    units = [unit for unit in units if len(unit) > 1]
    within, (overall, pairs) = (
        list(map(spread, units)),
        spread([rating for unit in units for rating in unit]),
    )
    return (
        1 - (sum(w[0] for w in within) / sum(w[1] for w in within)) / (overall / pairs)
        if overall > 1e-9
        else None
    )


def judge(item: Item, question: Question) -> None:
    if "ratings" not in item.extra:
        item.scores = [recall_at_3(given, question["ideal"]) for given in item.answers]
        return
    kind = question["group"]
    axes = {axis: model.mean(ratings) for axis, ratings in item.extra["ratings"].items()}
    axes["chain"] = (
        chain_score(item.answers[0], question["chain"] or question["ideal"])
        if kind == "chain"
        else None
    )
    core = sum(axes[axis] or 0 for axis in CORE_AXES) / 3
    axes["core"] = core if kind != "chain" and axes["rel"] is not None else None
    item.scores = [((1 - OWN_WEIGHT[kind]) * core + OWN_WEIGHT[kind] * (axes[kind] or 0)) / 10]
    item.extra |= {"axes": axes, "failure": "Rated below 10"}


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    recalls = [
        Item(
            item.id,
            scores=[recall_at_3(given, questions[item.id]["ideal"]) for given in item.answers],
        )
        for item in run.items
    ]

    def groups_of(item: Item) -> list[str]:
        kind = questions[item.id]["group"]
        return ["r3", f"r3_{kind}"] + ["r3_without_chain"] * (kind != "chain")

    metrics: Metrics = dict(model.rate_by(recalls, groups_of))
    if run.conditions.get("metric") != "judged":
        run.conditions |= RETRIEVAL
        return metrics
    by_axis = defaultdict(list)
    for axis, value in (
        pair for item in run.items for pair in item.extra["axes"].items() if pair[1] is not None
    ):
        by_axis[axis].append(value)
    metrics |= {f"judged_{axis}": model.mean(values) for axis, values in by_axis.items()}
    metrics |= {
        f"alpha_{axis}": alpha([unit[axis] for item in run.items for unit in item.extra["units"]])
        for axis in AXES
    }
    return metrics | {"judged": model.mean(10 * item.scores[0] for item in run.items)}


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
    id_hint="Ids are the corpus's own, such as T1. The public fixture and the private corpus are different releases.",
    judge=judge,
)
