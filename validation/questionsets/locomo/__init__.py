from validation.benchmark import Benchmark, CohortField, Download, Engine, Links
from validation.questionsets import declaring
from validation.questionsets.declaring import asked, judged, question_set, recomputed


def _engine() -> Engine:
    from validation.questionsets.locomo.reader import ENGINE

    return ENGINE


_BREAKDOWNS = {
    "multi_hop": "Multi-hop",
    "temporal": "Temporal",
    "open_domain": "Open-domain",
    "single_hop": "Single-hop",
    "held_out": "Held-out seven",
}
_F1_BREAKDOWNS = {f"f1_{key}": f"F1, {label.lower()}" for key, label in _BREAKDOWNS.items()}
_BLEU_BREAKDOWNS = {
    f"bleu1_{key}": f"BLEU-1, {label.lower()}" for key, label in _BREAKDOWNS.items()
}
_MEM0_PAPER = {
    "model": "gpt-4o-mini",
    "judge": "gpt-4o-mini",
    "captions": "left out",
    "reader_prompt": "Mem0 paper",
    "judge_prompt": "Mem0 paper",
}
_BLEU = "The share of the answer's words that are in the gold answer, reduced if it is shorter."
_MEANINGS = {
    "multi_hop": "Questions whose answer joins facts from several places in a conversation.",
    "temporal": "Questions on when something happened, or for how long.",
    "open_domain": "Questions that need general knowledge as well as the conversation.",
    "single_hop": "Questions whose answer is in one place in a conversation.",
    "held_out": "The score without conversations 26, 30 and 41, on which some systems were tuned.",
    "adversarial": "The file's verdicts on category 5, whose questions rest on a false premise.",
    "f1": declaring.F1_MEANING,
    "bleu1": _BLEU,
    **dict.fromkeys(_F1_BREAKDOWNS, declaring.F1_MEANING),
    **dict.fromkeys(_BLEU_BREAKDOWNS, _BLEU),
}
_PLAIN_SAMPLE = """\
id,answer,verdict
conv-26_q0,Last spring,true
conv-26_q1,"A blue bicycle, I think",false
conv-30_q0,At the library,true
"""

LOCOMO = question_set(
    Benchmark(
        key="locomo",
        name="LoCoMo",
        description="1,540 questions on ten long conversations between two people.",
        file_hint=declaring.FILE_HINT,
        coverage=(
            f"{declaring.ROWS_ARE_ADDED_UP} F1 and BLEU-1 are recomputed from the answers' text. "
            f"The score, which papers call J, {declaring.RESTS_ON_THE_JUDGE}. "
            "Categories go by the dataset's numbers, whatever a harness calls them. "
            "The held-out seven leave out conversations 26, 30 and 41."
        ),
        item_noun="question",
        group_noun="category",
        score_label=declaring.SCORE_LABEL,
        score_meaning=declaring.SCORE_MEANING,
        metrics=(
            *judged(_BREAKDOWNS),
            *judged({"adversarial": "Adversarial, outside the score"}, column=False),
            *recomputed({"f1": "F1", "bleu1": "BLEU-1"}),
            *recomputed(_F1_BREAKDOWNS, column=False),
            *recomputed(_BLEU_BREAKDOWNS, column=False),
        ),
        cohort_fields=(
            *declaring.USUAL_FIELDS,
            asked("captions", "Use of image captions", ", captions {}", "left out", "ingested"),
            CohortField(
                "verdict_rule",
                "Verdict rule",
                absent="single",
                phrase=", {} of several verdicts",
                quiet=True,
                of_judging=True,
            ),
            CohortField(
                "reruns", "Selective re-running", absent="none", phrase=", {} re-run", quiet=True
            ),
        ),
        engine=_engine,
        links=Links(
            paper="https://arxiv.org/abs/2402.17753",
            repository="https://github.com/snap-research/locomo",
        ),
        download=Download(
            address=(
                "https://raw.githubusercontent.com/snap-research/locomo/"
                "3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/locomo10.json"
            ),
            sha256="79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4",
            licence="CC BY-NC 4.0",
            name="locomo10",
        ),
        site_judging="answers",
        protocols={"Mem0 paper": _MEM0_PAPER},
        reference={
            "harness": "Mem0 paper",
            **_MEM0_PAPER,
            "verdict_rule": "single",
            "reruns": "none",
            "questions": "all",
        },
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
