from validation.benchmark import Benchmark, Engine, Links
from validation.questionsets import declaring
from validation.questionsets.declaring import asked, judged, question_set


def _engine() -> Engine:
    from validation.questionsets.lifebench.reader import ENGINE

    return ENGINE


_TYPES = {
    "single_hop": "Single-hop",
    "multi_hop": "Multi-hop",
    "temporal": "Temporal",
    "non_declarative": "Non-declarative",
    "knowledge_update": "Knowledge update",
    "causal": "Causal",
    "conflict": "Conflict",
    "hidden_info": "Hidden information",
    "unanswerable": "Unanswerable",
    "extraction": "Information extraction",
    "temporal_update": "Temporal and updating",
}
_OFFICIAL = {
    "reader_prompt": "official",
    "judge_prompt": "official",
    "time_rule": "day by day",
    "mode": "one search",
}
_WIRECAT = {
    "judge": "deepseek-chat",
    "votes": "3",
    "language": "English",
    "time_rule": "search limited by date",
    "reader_prompt": "WireCat",
    "judge_prompt": "WireCat",
    "mode": "one search",
}
_MEANINGS = {
    "macro": "The mean of the question types' scores, each type weighing the same.",
    "micro": "The share of all questions judged correct, each question counting once.",
    "non_declarative": "Questions on habits and patterns that no record states outright.",
    "conflict": "Questions on which the records disagree.",
    "unanswerable": "Questions that the records cannot answer, where saying so is right.",
}
_PLAIN_SAMPLE = """\
id,answer,verdict
fenghaoran-q001,A blue bicycle,true
fenghaoran-q002,"Two weeks, I think",false
maxiulan-q001,At the library,true
"""

LIFEBENCH = question_set(
    Benchmark(
        key="lifebench",
        name="LifeBench",
        description="Questions on a year of ten invented people's phone records.",
        file_hint=declaring.FILE_HINT,
        coverage=(
            f"{declaring.ROWS_ARE_ADDED_UP} Majorities are counted again from the votes. "
            f"Every figure {declaring.RESTS_ON_THE_JUDGE}. "
            "The score is the micro average; macro weighs the question types alike."
        ),
        item_noun="question",
        group_noun="person",
        score_label=declaring.SCORE_LABEL,
        score_meaning=declaring.SCORE_MEANING,
        metrics=(*judged({"macro": "Macro"}), *judged({"micro": "Micro", **_TYPES}, column=False)),
        cohort_fields=(
            *declaring.USUAL_FIELDS,
            asked("votes", "Number of judge votes", ", votes: {}", of_judging=True),
            asked("language", "Language", ", language: {}", "Chinese", "English"),
            asked(
                "time_rule",
                "Time rule",
                ", {}",
                "day by day",
                "search limited by date",
                "whole year",
            ),
            asked("mode", "Mode", ", {}", "one search", "free search", "gold evidence"),
        ),
        engine=_engine,
        links=Links(repository="https://github.com/1754955896/LifeBench_eval"),
        questions_from=(
            "Start from 1754955896/LifeBench_eval on GitHub. The questions are version 2.0's "
            "conversation edition, or its folder with a QA_all/QA.json for each person."
        ),
        site_judging="answers",
        protocols={"LifeBench official": _OFFICIAL, "WireCat LifeBench": _WIRECAT},
        ceiling_when={"mode": "gold evidence"},
        plain_sample=_PLAIN_SAMPLE,
    ),
    _MEANINGS,
)
