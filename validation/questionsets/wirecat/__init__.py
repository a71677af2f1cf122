"""The WireCat set's declaration."""

from validation.benchmark import Benchmark, CohortField, Engine
from validation.questionsets.declaring import asked, question_set, recomputed


def _engine() -> Engine:
    from validation.questionsets.wirecat.reader import ENGINE

    return ENGINE


_FAMILIES = {
    "money": "Money",
    "calendar": "Calendar",
    "people_and_decisions": "People",
    "not_recorded": "Not recorded",
}
_MEANINGS = {
    "cited": "The share of answers that are right and cite exactly the required records.",
    "stale": "The share of answers that give a value which has since changed; lower is better.",
    "correct_strict": "The share of answers that equal the key in all but case and spacing.",
    "people_and_decisions": "Questions on who does what, and on what was decided.",
    "not_recorded": "Questions that no record answers, where “unknown” is right.",
}
_PLAIN_SAMPLE = """\
id,answer,citations
q01,EUR 400,document:12
q02,"EUR 1,250",document:7 message:31
q03,unknown,
"""

WIRECAT = question_set(
    Benchmark(
        key="wirecat",
        name="WireCat set",
        description=(
            "50 questions on ten thousand generated work records, "
            "each needing an answer and its sources."
        ),
        file_hint="predictions.json, or a ZIP of it with manifest.json and per-question.json.",
        coverage=(
            "Every answer and citation is held against the key here, "
            "so every score is recomputed and no judge is involved. "
            "Costs are as the submitter recorded them, and compare only within one agent."
        ),
        item_noun="question",
        group_noun="family",
        score_label="Answered correctly",
        metrics=(
            *recomputed({"cited": "Cited", "stale": "Stale"}),
            *recomputed({"correct_strict": "Strictly correct", **_FAMILIES}, column=False),
        ),
        cohort_fields=(
            CohortField(
                "harness", "Agent", vocabulary="harness", asked=True, choices=("OpenClaw", "Hermes")
            ),
            CohortField(
                "model",
                "Model",
                vocabulary="model",
                asked=True,
                phrase=" with {}",
                hint="Unless manifest.json names it.",
            ),
            asked(
                "wording",
                "Wording",
                ", {} wording",
                "original",
                "variant",
                hint="original, or variant for the reworded questions.",
            ),
            asked(
                "records",
                "Share of records loaded",
                ", {} records",
                "all",
                hint="all, as is usual; a number only if some were left out.",
            ),
        ),
        engine=_engine,
        baseline="Files",
        costs_differ_by_harness=True,
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
