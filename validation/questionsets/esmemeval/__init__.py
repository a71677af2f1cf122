from validation.benchmark import Benchmark, CohortField, Engine, Links, Metric
from validation.questionsets import declaring
from validation.questionsets.declaring import asked, judged, question_set


def _engine() -> Engine:
    from validation.questionsets.esmemeval.reader import ENGINE

    return ENGINE


_CAPABILITIES = {
    "ie": "Extraction",
    "tr": "Temporal",
    "cd": "Conflict",
    "abs": "Abstention",
    "um": "User modelling",
}
_MEANINGS = {
    "f1": declaring.F1_MEANING,
    "ie": "Questions on a fact that the seeker stated.",
    "tr": "Questions on when things happened, and in what order.",
    "cd": "Questions on statements that contradict each other.",
    "abs": "Questions that the conversations cannot answer, where saying so is right.",
    "um": "Questions on the seeker's traits and state, and how they change.",
    "judge_score": "The mean of the judge's grades, each 0, 1 or 2.",
    **{f"f1_{key}": declaring.F1_MEANING for key in _CAPABILITIES},
}
_PLAIN_SAMPLE = """\
id,answer,verdict
p1::g1::0,A blue bicycle,2
p1::g1::1,"Two weeks, I think",1
p1::g1::2,At the library,0
"""

ES_MEMEVAL = question_set(
    Benchmark(
        key="es-memeval",
        name="ES-MemEval",
        description="1,427 questions on long emotional-support conversations with 18 seekers.",
        file_hint=declaring.FILE_HINT,
        coverage=(
            f"{declaring.ROWS_ARE_ADDED_UP} "
            "The score, the mean of the judge's 0, 1 or 2 as a share of 2, "
            f"{declaring.RESTS_ON_THE_JUDGE}. "
            "F1 is recomputed where the file has the answers' text, "
            "and is otherwise as recorded, with a note."
        ),
        item_noun="question",
        group_noun="capability",
        score_label="Judge score",
        score_meaning="the mean grade that {judge} gave its answers, as a share of the top grade",
        metrics=(
            Metric("f1", "F1", column=True),
            *judged(_CAPABILITIES),
            Metric("judge_score", "Mean grade", unit=" of 2", basis=declaring.JUDGED),
            *(Metric(f"f1_{key}", f"F1, {label.lower()}") for key, label in _CAPABILITIES.items()),
        ),
        cohort_fields=(
            declaring.HARNESS,
            declaring.READER,
            declaring.JUDGE,
            declaring.JUDGE_PROMPT,
            asked("context_limit", "Context limit", ", context {}", hint="In tokens, or none."),
            CohortField(
                "failed_judgments",
                "Failed judgments",
                absent="none",
                phrase=", failed judgments {}",
                quiet=True,
            ),
        ),
        engine=_engine,
        links=Links(repository="https://github.com/slptongji/ES-MemEval"),
        questions_from="The questions are evo_emo.json, from slptongji/ES-MemEval on GitHub.",
        protocols={"ES-MemEval official": {"judge": "gpt-4o", "judge_prompt": "official"}},
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
