"""This module reads a run's retrieved ids, and scores them against the release's evidence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO

from validation.benchmark import Job
from validation.findings import Place
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry
from validation.questionsets.locomo import reader as locomo
from validation.questionsets.longmemeval import reader as longmemeval
from validation.questionsets.rates import Metrics, percent
from validation.questionsets.recorded.retrieved import Retrieval, read_retrieval
from validation.questionsets.recorded.row_fields import RowFields
from validation.questionsets.retrieval import DEPTHS, retrieval_index
from validation.questionsets.run import Item, Run, at_question

_FEWEST_SORTED = 4  # Fewer long lists than this might all be in order by chance.


@dataclass(frozen=True)
class _RetrievalSet(QuestionSet):
    # This names the metric that is a run's score, by the unit of the run's ids.
    scored_by: Mapping[str, str] = field(default_factory=dict)

    def _read(self, file: IO[bytes], job: Job, place: Place) -> tuple[str, Run]:
        name, run = super()._read(file, job, place)
        run.claimed = None
        run.conditions = {}  # A reader or a judge that the file names has no bearing on recall.
        questions = job.index["questions"]
        found = read_retrieval(RowFields(run), run.answer_field, questions, self.evidence_units)
        if found is None:
            for item in run.items:
                item.answers = []
            return name, run
        metric = self.scored_by[found.unit.name]
        passes = max(1, *map(len, found.retrieved.values()))
        for item in run.items:
            lists = found.retrieved[item.id]
            if len(lists) < passes:
                message = "Its row has no list of ids, so it counts as having retrieved nothing."
                at_question(place.findings, item.id).note("nothing_retrieved", message)
            lists = lists + [[]] * (passes - len(lists))
            _score(item, lists, found.evidence[item.id], metric)
        _note_sorted_ids(found, place)
        run.conditions = {"metric": metric, "unit": found.unit.name}
        run.ceiling = all(ids <= evidence for ids, evidence in found.each_pass())
        run.ran_on_oracle |= run.ceiling
        run.evidence.pop("Sample row", None)
        run.evidence["Fields read"] = run.evidence["Fields read"].replace("answer=", "retrieved=")
        return name, run


def _note_sorted_ids(found: Retrieval, place: Place) -> None:
    """Add a note if every list is sorted by id, since that loses the order which is scored."""
    lists = [ids for passes in found.retrieved.values() for ids in passes if len(ids) > min(DEPTHS)]
    is_sorted = all(ids in (sorted(ids), sorted(ids, key=_numbers_in)) for ids in lists)
    if is_sorted and len(lists) >= _FEWEST_SORTED:
        place.note(
            "ids_sorted",
            "The lists are sorted by id, so they do not seem to have the best hit first. "
            "The first ids of each were scored, which may understate the recall.",
        )


def _numbers_in(text: str) -> list[tuple[int, str]]:
    return [(len(number), number) for number in re.findall(r"[0-9]+", text)]


def _score(item: Item, lists: list[list[str]], evidence: frozenset[str], metric: str) -> None:
    """Score each pass's ids. The ids that any metric looks at become the item's answer."""
    recalls = [_recalls(ids, evidence) for ids in lists]
    item.answers = [", ".join(ids[: max(DEPTHS)]) for ids in lists]
    item.scores = [one[metric] for one in recalls]
    item.extra["recalls"] = recalls
    depth = metric.partition("@")[2]
    if max(one[f"recall@{depth}"] for one in recalls) > 0:
        item.extra["failure"] = f"Part of the evidence in the first {depth}"
    else:
        item.extra["failure"] = f"No evidence in the first {depth}"


def _recalls(ids: list[str], evidence: frozenset[str]) -> dict[str, float]:
    recalls = {}
    for depth in DEPTHS:
        share = len(evidence.intersection(ids[:depth])) / len(evidence)
        recalls[f"recall_all@{depth}"] = float(share == 1)
        recalls[f"recall_any@{depth}"] = float(share > 0)
        recalls[f"recall@{depth}"] = share
    return recalls


def _measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    recalls = [one for item in run.items for one in item.extra["recalls"]]
    return {key: percent(one[key] for one in recalls) for key in recalls[0]}


def _engine_for(answers: QuestionSet, scored_by: Mapping[str, str]) -> QuestionSet:
    return _RetrievalSet(
        lambda files: retrieval_index(answers.read_questions(files)),
        (),
        _measure,
        answers.id_hint,
        judge=lambda item, question: None,  # `_read` scores the items, as it knows the run's unit.
        by_content=True,
        oracle=answers.oracle,
        scored_by=scored_by,
        says_unscored=answers.says_unscored,
        evidence_units=answers.evidence_units,
        answers_are_ids=True,
    )


LOCOMO_ENGINE = _engine_for(locomo.ENGINE, {"turn": "recall@10", "session": "recall@5"})
LONGMEMEVAL_ENGINE = _engine_for(longmemeval.ENGINE, {"session": "recall_all@5"})
