"""LongMemEval's declaration."""

from validation.benchmark import Benchmark, Engine
from validation.questionsets.declaring import (
    FILE_HINT,
    HARNESS,
    JUDGE,
    JUDGE_PROMPT,
    READER,
    RESTS_ON_THE_JUDGE,
    ROWS_ARE_ADDED_UP,
    SCORE_LABEL,
    asked,
    judged,
    question_set,
)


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

LONGMEMEVAL = question_set(
    Benchmark(
        key="longmemeval",
        name="LongMemEval_S",
        description="500 questions of six types, each on a long history of chat sessions.",
        file_hint=FILE_HINT,
        coverage=(
            f"{ROWS_ARE_ADDED_UP} Every figure {RESTS_ON_THE_JUDGE}. "
            "A result file does not show which variant or revision was run."
        ),
        item_noun="question",
        group_noun="type",
        score_label=SCORE_LABEL,
        metrics=judged({"task_averaged": "Task-averaged", "abstention": "Abstention", **_TYPES}),
        cohort_fields=(
            HARNESS,
            READER,
            JUDGE,
            JUDGE_PROMPT,
            asked("variant", "Variant", ", variant {}", "S", "M", "oracle"),
            asked("revision", "Revision", ", {} data", "cleaned", "original"),
        ),
        engine=_engine,
        protocols={"LongMemEval official": _OFFICIAL},
        ceiling_when={"variant": "oracle"},
    )
)
