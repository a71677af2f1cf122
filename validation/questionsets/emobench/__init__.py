from validation.benchmark import Benchmark, CohortField, Engine, Links, Metric
from validation.questionsets.declaring import (
    JUDGED,
    RECOMPUTED,
    RESTS_ON_THE_JUDGE,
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
_RECALL = "The share of the ideal events that are among the first three retrieved"
_MEANINGS = {
    "r3": f"{_RECALL}, over all tests.",
    "r3_without_chain": f"{_RECALL}, over all but the chain tests.",
    "r3_core": f"{_RECALL}, in the tests that give only a query.",
    "r3_stateful": f"{_RECALL}, in the tests that turn on the person's state.",
    "r3_multi_signal": f"{_RECALL}, in the tests that give several signals at once.",
    "r3_chain": f"{_RECALL}, in the chain tests, which count 0 if they name no ideal three.",
    "judged": "The mean of the tests' scores, each a weighted mix of the judges' ratings.",
    "judged_chain": "How much of the ideal chain of events was retrieved, and how well in order.",
    "judged_core": "The mean of the ratings for relevance, specificity and actionability.",
    "judged_stateful": "The judges' rating of how well the events fit the person's state.",
    "judged_multi_signal": "The judges' rating of how well the events fit all the signals given.",
    **{
        metric.key: "How far the judges agree, by Krippendorff's alpha: 1 is fully, 0 is by chance."
        for metric in _AGREEMENTS
    },
}
_PLAIN_SAMPLE = """\
id,answer
T1,5 1 3
T2,9 4 2
T3,7 12 1
"""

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
        score_meaning=(
            "the share of the ideal events that were among the first three that it retrieved or, "
            "in a judged run, ten times its mean score out of 10"
        ),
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
            CohortField(
                "judge_prompt",
                "Judge prompt",
                asked=True,
                phrase=", judge prompt {}",
                hint="Only a judged run needs this.",
                unsaid="none",
            ),
            CohortField(
                "labelling",
                "Labelling",
                asked=True,
                phrase=", labelling {}",
                hint="Only a judged run needs this.",
                choices=("blind", "disclosed"),
                unsaid="none",
            ),
            CohortField(
                "systems",
                "Set of systems shown together",
                absent="none",
                phrase=", showing {}",
                unsaid="none",
            ),
        ),
        engine=_engine,
        links=Links(repository="https://github.com/zbs-gg/emo-bench"),
        questions_from=(
            "The ranked corpus is private to its authors. "
            "zbs-gg/emo-bench on GitHub has a small public one."
        ),
        reference={"harness": "emo-bench", "metric": "R@3", "questions": "all"},
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
