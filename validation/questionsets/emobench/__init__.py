"""emo-bench's declaration."""

from validation.benchmark import Benchmark, CohortField, Engine, Metric
from validation.questionsets.declaring import (
    JUDGED,
    RECOMPUTED,
    RESTS_ON_THE_JUDGE,
    asked,
    question_set,
    recomputed,
)


def _engine() -> Engine:
    from validation.questionsets.emobench.reader import ENGINE

    return ENGINE


_RECALLS = {
    "r3_without_chain": "R@3 without chain",
    "r3_core": "R@3, core",
    "r3_stateful": "R@3, stateful",
    "r3_multi_signal": "R@3, multi-signal",
    "r3_chain": "R@3, chain",
}
_AXES = {
    "rel": "relevance",
    "spec": "specificity",
    "act": "actionability",
    "stateful": "stateful",
    "multi_signal": "multi-signal",
}
_RATINGS = [
    Metric(f"judged_{key}", name.capitalize(), unit=" of 10", basis=JUDGED)
    for key, name in _AXES.items()
]
_AGREEMENTS = [
    Metric(f"alpha_{key}", f"Alpha, {name}", unit="", basis=JUDGED) for key, name in _AXES.items()
]

EMO_BENCH = question_set(
    Benchmark(
        key="emo-bench",
        name="emo-bench",
        description="Does a memory bring back the events that matter to how a person feels now?",
        file_hint="A retrieval run or a judged run, as the benchmark's scripts write it.",
        coverage=(
            "R@3 and the chain score are recomputed from the retrieved events. "
            f"A judged run's score is its mean test score times ten, which {RESTS_ON_THE_JUDGE}; "
            "their agreement is Krippendorff's alpha. "
            "A stateful pair's ratings count for both of its tests."
        ),
        item_noun="test",
        group_noun="type",
        score_label="R@3, or the judged score",
        metrics=(
            *recomputed(_RECALLS),
            *recomputed({"r3": "R@3"}, column=False),
            Metric("judged", "Judged overall", unit=" of 10", basis=JUDGED),
            Metric("judged_chain", "Chain", unit=" of 10", basis=RECOMPUTED),
            Metric("judged_core", "Core", unit=" of 10", basis=JUDGED),
            *_RATINGS,
            *_AGREEMENTS,
        ),
        cohort_fields=(
            CohortField(
                "harness", "Harness", vocabulary="harness", asked=True, choices=("emo-bench",)
            ),
            CohortField("metric", "Metric", phrase=", {}"),
            CohortField("judges", "Panel of judges", absent="none", phrase=" by {}", quiet=True),
            asked("judge_prompt", "Judge prompt", "", hint="For a judged run."),
            asked("labelling", "Labelling", "", "blind", "disclosed", hint="For a judged run."),
            CohortField("systems", "Set of systems shown together", absent="none", phrase=""),
        ),
        engine=_engine,
        reference={"harness": "emo-bench", "metric": "R@3", "questions": "all"},
    )
)
