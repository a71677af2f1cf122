from validation.benchmark import Benchmark, CohortField, Download, Engine, Links
from validation.limits import GIB
from validation.questionsets import declaring
from validation.questionsets.declaring import asked, judged, question_set


def _engine() -> Engine:
    from validation.questionsets.longmemeval.reader import ENGINE

    return ENGINE


_TYPES = {
    "single_session_user": "User",
    "single_session_assistant": "Assistant",
    "single_session_preference": "Preference",
    "multi_session": "Multi-session",
    "temporal_reasoning": "Temporal",
    "knowledge_update": "Update",
}
_OFFICIAL = {
    "judge": "gpt-4o-2024-08-06",
    "judge_prompt": "official",
    "variant": "S",
    "revision": "cleaned",
}
_VARIANTS = ("S", "M", "oracle")
_VARIANT_FORMS = ("LongMemEval_{}", "LME_{}", "{}_cleaned", "LongMemEval_{}_cleaned")
_VARIANT = CohortField(
    "variant",
    "Variant",
    asked=True,
    phrase=", variant {}",
    choices=_VARIANTS,
    spellings={
        form.format(variant) + ending: variant
        for variant in _VARIANTS
        for form in _VARIANT_FORMS
        for ending in ("", ".json")
    },
)
_MEANINGS = {
    "task_averaged": "The mean of the six question types' scores, each type weighing the same.",
    "abstention": "Questions that the history cannot answer, where saying so is right.",
    "single_session_user": "Questions on something that the user said in one session.",
    "single_session_assistant": "Questions on something that the assistant said in one session.",
    "single_session_preference": "Requests whose answer should follow a preference of the user's.",
    "multi_session": "Questions whose answer joins facts from several sessions.",
    "temporal_reasoning": "Questions on dates, durations and the order of events.",
    "knowledge_update": "Questions on a fact that changed, where the latest value is right.",
}
_PLAIN_SAMPLE = """\
id,answer,verdict
e47becba,A blue bicycle,true
118b2229,"Two weeks, I think",false
51a45a95,At the library,true
"""

LONGMEMEVAL = question_set(
    Benchmark(
        key="longmemeval",
        name="LongMemEval_S",
        description="500 questions of six types, each on a long history of chat sessions.",
        file_hint=declaring.FILE_HINT,
        coverage=(
            f"{declaring.ROWS_ARE_ADDED_UP} Every figure {declaring.RESTS_ON_THE_JUDGE}. "
            "A result file does not show which variant or revision was run."
        ),
        item_noun="question",
        group_noun="type",
        score_label=declaring.SCORE_LABEL,
        score_meaning=declaring.SCORE_MEANING,
        metrics=judged({"task_averaged": "Task-averaged", "abstention": "Abstention", **_TYPES}),
        cohort_fields=(
            declaring.HARNESS,
            declaring.READER,
            declaring.JUDGE,
            declaring.JUDGE_PROMPT,
            _VARIANT,
            asked("revision", "Revision", ", {} data", "cleaned", "original"),
        ),
        engine=_engine,
        links=Links(
            paper="https://arxiv.org/abs/2410.10813",
            repository="https://github.com/xiaowu0162/LongMemEval",
        ),
        download=Download(
            address=(
                "https://huggingface.co/datasets/xiaowu0162/longmemeval-cleaned/resolve/"
                "98d7416c24c778c2fee6e6f3006e7a073259d48f/longmemeval_s_cleaned.json"
            ),
            sha256="d6f21ea9d60a0d56f34a05b609c79c88a451d2ae03597821ea3d5a9678c3a442",
            licence="MIT",
            name="s-cleaned",
            most_bytes=GIB,
        ),
        site_judging="answers",
        protocols={"LongMemEval official": _OFFICIAL},
        ceiling_when={"variant": "oracle"},
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
