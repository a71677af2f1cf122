"""This package scores the ids that a memory retrieved, on another benchmark's questions."""

from collections.abc import Callable
from dataclasses import replace

from validation.benchmark import Benchmark, CohortField, Engine, Index, Metric, ReleaseError
from validation.questionsets.declaring import HARNESS, RECOMPUTED, question_set
from validation.questionsets.locomo import LOCOMO
from validation.questionsets.longmemeval import LONGMEMEVAL

DEPTHS = (5, 10)
_MEANINGS = {
    "recall_all": "The share of questions with all of their evidence among the first {} ids.",
    "recall_any": "The share of questions with some of their evidence among the first {} ids.",
    "recall": "The mean share of a question's evidence that is among the first {} ids.",
}
_METRICS = {f"{name}@{k}": text.format(k) for k in DEPTHS for name, text in _MEANINGS.items()}
_COVERAGE = (
    "Every figure is recomputed from the retrieved ids, against the question file's evidence. A "
    "file's own recall and its copy of the evidence are ignored. No reader or judge is involved, "
    "so runs from any harness rank together. Recall is not the share of right answers, and a file "
    "of ids is easy to forge."
)


def retrieval_index(index: Index) -> Index:
    """Turn an answer benchmark's index into one that scores only the questions with evidence."""
    questions = {
        key: entry | {"gold_shown": ", ".join(entry["evidence"])}
        for key, entry in index["questions"].items()
        if entry.get("evidence")
    }
    if not questions:
        raise ReleaseError("The questions list no evidence, so retrieval cannot be scored on them.")
    left_out = [key for key in index["questions"] if key not in questions]
    conversations = [
        [[key, wording, key in questions] for key, wording, _ in listed]
        for listed in index.get("conversations", [])
    ]
    return index | {
        "questions": questions,
        "unscored": [*index.get("unscored", []), *left_out],
        "conversations": conversations,
    }


def _locomo_engine() -> Engine:
    from validation.questionsets.retrieval.reader import LOCOMO_ENGINE

    return LOCOMO_ENGINE


def _longmemeval_engine() -> Engine:
    from validation.questionsets.retrieval.reader import LONGMEMEVAL_ENGINE

    return LONGMEMEVAL_ENGINE


def _retrieval_on(
    answers: Benchmark, engine: Callable[[], Engine], asked: str, score_label: str, sample: str
) -> Benchmark:
    benchmark = Benchmark(
        key=f"{answers.key}-retrieval",
        name=f"{answers.name} retrieval",
        description=f"Does the memory find the evidence for {asked}? This is recall, not accuracy.",
        file_hint="Send a file with each question's retrieved ids, best first. It may be "
        "gzipped or zipped.",
        coverage=_COVERAGE,
        item_noun=answers.item_noun,
        group_noun=answers.group_noun,
        score_label=score_label,
        score_meaning="its recall, which measures finding the right passages and not answering",
        metrics=tuple(Metric(key, key, column=True, basis=RECOMPUTED) for key in _METRICS),
        cohort_fields=(
            replace(HARNESS, splits=False, hint="Runs from any harness rank together here."),
            CohortField("metric", "Metric"),
            CohortField("unit", "Unit", phrase=" of {}s"),
            *(field for field in answers.cohort_fields if field.key in answers.ceiling_when),
        ),
        engine=engine,
        ceiling_when=answers.ceiling_when,
        plain_sample=f"id,retrieved\n{sample}",
        links=answers.links,
        download=answers.download,
        uses_questions_of=answers.key,
    )
    return question_set(benchmark, _METRICS)


LOCOMO_RETRIEVAL = _retrieval_on(
    LOCOMO,
    _locomo_engine,
    "1,536 of LoCoMo's questions",
    "Recall@10 of turns, or recall@5 of sessions",
    "conv-26_q0,D1:3 D10:5 D12:1\nconv-26_q1,D1:14 D13:10 D14:6\n",
)
LONGMEMEVAL_RETRIEVAL = _retrieval_on(
    LONGMEMEVAL,
    _longmemeval_engine,
    "470 of LongMemEval's questions",
    "Recall_all@5 of sessions",
    "e47becba,sharegpt_PdnvIns_0 answer_280352e9\n118b2229,ultrachat_422229 02bd2b90_3\n",
)
