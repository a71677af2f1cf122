"""What each question set declares: its metrics, its cohort fields and its named protocols."""

from functools import partial
from importlib import import_module
from typing import Any

from validation.benchmark import Benchmark, CohortField, Engine, Metric

JUDGED, RECOMPUTED = "recorded judge", "recomputed"
TEXT_KEPT = "Validation holds every row against the question file and adds the rows up; a file's own summary is ignored."
JUDGE_KEPT = "rests on the verdicts of the submitter's judge, which are not replayed"


def _engine(module: str) -> Engine:
    return import_module(f"validation.questionsets.{module}").ENGINE


def _asked(key: str, label: str, phrase: str, *choices: str, hint: str = "") -> CohortField:
    return CohortField(key, label, asked=True, phrase=phrase, choices=choices, hint=hint)


def _judged(labels: dict[str, str], column: bool = True) -> tuple[Metric, ...]:
    return tuple(Metric(key, label, column, basis=JUDGED) for key, label in labels.items())


def _recomputed(labels: dict[str, str], column: bool = True, unit: str = "%") -> tuple[Metric, ...]:
    return tuple(Metric(key, label, column, unit, RECOMPUTED) for key, label in labels.items())


def _question_set(key: str, module: str, **declared: Any) -> Benchmark:
    common: dict[str, Any] = {
        "file_hint": "Your harness's result file, or a CSV of id, answer and verdict. Bare, gzipped or zipped.",
        "item_noun": "question",
        "score_label": "Judged correct",
        "has_runs": True,
    }
    declared["metrics"] += SPREAD
    declared["cohort_fields"] += (
        CohortField("questions", "Set of questions", absent="all", phrase=", {}", quiet=True),
    )
    return Benchmark(key=key, engine=partial(_engine, module), **(common | declared))


SPREAD = (
    Metric("deviation", "Deviation over passes", unit=" points"),
    Metric("judge_deviation", "Deviation over judge runs", unit=" points"),
)
HARNESS = CohortField(
    "harness",
    "Harness or protocol",
    "harness",
    asked=True,
    hint="A named protocol fills in the rest.",
)
READER = CohortField(
    "model",
    "Reader model",
    "model",
    asked=True,
    phrase=" with {}",
    hint="Unless the file names it.",
)
JUDGE = CohortField(
    "judge",
    "Judge model",
    "model",
    asked=True,
    phrase=", judged by {}",
    hint="Unless the file names it.",
)
READER_PROMPT = _asked(
    "reader_prompt",
    "Reader prompt",
    ", reader prompt {}",
    hint="A short name that others would use.",
)
JUDGE_PROMPT = _asked(
    "judge_prompt", "Judge prompt", ", judge prompt {}", hint="A short name that others would use."
)

_CATEGORIES = {
    "multi_hop": "Multi-hop",
    "temporal": "Temporal",
    "open_domain": "Open-domain",
    "single_hop": "Single-hop",
}
_VIEWS = {**_CATEGORIES, "held_out": "Held-out seven"}
_MEM0_PAPER = {"model": "gpt-4o-mini", "judge": "gpt-4o-mini", "captions": "left out"}
_MEM0_PAPER |= {"reader_prompt": "Mem0 paper", "judge_prompt": "Mem0 paper"}
LOCOMO = _question_set(
    "locomo",
    "locomo",
    name="LoCoMo",
    description="1,540 questions on ten long conversations between two people.",
    coverage=(
        f"{TEXT_KEPT} F1 and BLEU-1 are recomputed from the answers' text. The score, J, {JUDGE_KEPT}. Categories go"
        " by the dataset's numbers, whatever a harness calls them. The held-out seven leave out conversations 26, "
        "30 and 41."
    ),
    group_noun="category",
    metrics=(
        *_judged(_VIEWS),
        *_recomputed({"f1": "F1", "bleu1": "BLEU-1"}),
        *_recomputed(
            {f"f1_{key}": f"F1, {label.lower()}" for key, label in _VIEWS.items()}, column=False
        ),
        *_recomputed(
            {f"bleu1_{key}": f"BLEU-1, {label.lower()}" for key, label in _VIEWS.items()},
            column=False,
        ),
    ),
    cohort_fields=(
        *(HARNESS, READER, JUDGE, READER_PROMPT, JUDGE_PROMPT),
        _asked("captions", "Use of image captions", ", captions {}", "left out", "ingested"),
        CohortField(
            "verdict_rule",
            "Verdict rule",
            absent="single",
            phrase=", {} of several verdicts",
            quiet=True,
        ),
        CohortField(
            "reruns", "Selective re-running", absent="none", phrase=", {} re-run", quiet=True
        ),
    ),
    protocols={"Mem0 paper": _MEM0_PAPER},
    reference={
        "harness": "Mem0 paper",
        **_MEM0_PAPER,
        "verdict_rule": "single",
        "reruns": "none",
        "questions": "all",
    },
)

_TASKS = {
    "single_session_user": "User",
    "single_session_assistant": "Assistant",
    "single_session_preference": "Preference",
}
_TASKS |= {
    "multi_session": "Multi-session",
    "temporal_reasoning": "Temporal",
    "knowledge_update": "Update",
}
LONGMEMEVAL = _question_set(
    "longmemeval",
    "longmemeval",
    name="LongMemEval_S",
    description="500 questions of six types, each on a long history of chat sessions.",
    coverage=f"{TEXT_KEPT} Every figure {JUDGE_KEPT}. A result file does not show which variant or revision was run.",
    group_noun="type",
    metrics=_judged({"task_averaged": "Task-averaged", "abstention": "Abstention", **_TASKS}),
    cohort_fields=(
        *(HARNESS, READER, JUDGE, JUDGE_PROMPT),
        _asked("variant", "Variant", ", variant {}", "S", "M", "oracle"),
        _asked("revision", "Revision", ", {} data", "cleaned", "original"),
    ),
    protocols={
        "LongMemEval official": {
            "judge": "gpt-4o-2024-08-06",
            "judge_prompt": "official",
            "variant": "S",
            "revision": "cleaned",
        }
    },
    ceiling_when={"variant": "oracle"},
)

_TYPES = {
    "single_hop": "Single-hop",
    "multi_hop": "Multi-hop",
    "temporal": "Temporal",
    "non_declarative": "Non-declarative",
}
_TYPES |= {"knowledge_update": "Knowledge update", "causal": "Causal", "conflict": "Conflict"}
_TYPES |= {"hidden_info": "Hidden information", "unanswerable": "Unanswerable"}
_TYPES |= {"extraction": "Information extraction", "temporal_update": "Temporal and updating"}
LIFEBENCH = _question_set(
    "lifebench",
    "lifebench",
    name="LifeBench",
    description="Questions on a year of ten invented people's phone records.",
    coverage=(
        f"{TEXT_KEPT} Majorities are counted again from the votes. Every figure {JUDGE_KEPT}. The score is the micro"
        " average; macro weighs the question types alike."
    ),
    group_noun="person",
    metrics=(*_judged({"macro": "Macro"}), *_judged({"micro": "Micro", **_TYPES}, column=False)),
    cohort_fields=(
        *(HARNESS, READER, JUDGE, READER_PROMPT, JUDGE_PROMPT),
        _asked("votes", "Number of judge votes", ", votes: {}"),
        _asked("language", "Language", ", language: {}", "Chinese", "English"),
        _asked(
            "time_rule", "Time rule", ", {}", "day by day", "search limited by date", "whole year"
        ),
        _asked("mode", "Mode", ", {}", "one search", "free search", "gold evidence"),
    ),
    protocols={
        "LifeBench official": {
            "reader_prompt": "official",
            "judge_prompt": "official",
            "time_rule": "day by day",
            "mode": "one search",
        },
        "WireCat LifeBench": {
            **{
                "judge": "deepseek-chat",
                "votes": "3",
                "language": "English",
                "time_rule": "search limited by date",
            },
            **{"reader_prompt": "WireCat", "judge_prompt": "WireCat", "mode": "one search"},
        },
    },
    ceiling_when={"mode": "gold evidence"},
)

_FAMILIES = {
    "money": "Money",
    "calendar": "Calendar",
    "people_and_decisions": "People",
    "not_recorded": "Not recorded",
}
WIRECAT = _question_set(
    "wirecat",
    "wirecat",
    name="WireCat set",
    description="50 questions on ten thousand generated work records, each needing an answer and its sources.",
    file_hint="predictions.json, or a ZIP of it with manifest.json and per-question.json.",
    coverage=(
        "Every answer and citation is held against the key here, so every score is recomputed and no judge is "
        "involved. Costs are as the submitter recorded them, and compare only within one agent."
    ),
    group_noun="family",
    score_label="Answered correctly",
    metrics=(
        *_recomputed({"cited": "Cited", "stale": "Stale"}),
        *_recomputed({"correct_strict": "Strictly correct", **_FAMILIES}, column=False),
    ),
    cohort_fields=(
        CohortField("harness", "Agent", "harness", asked=True, choices=("OpenClaw", "Hermes")),
        CohortField(
            "model",
            "Model",
            "model",
            asked=True,
            phrase=" with {}",
            hint="Unless manifest.json names it.",
        ),
        _asked(
            "wording",
            "Wording",
            ", {} wording",
            "original",
            "variant",
            hint="original, or variant for the reworded questions.",
        ),
        _asked(
            "records",
            "Share of records loaded",
            ", {} records",
            "all",
            hint="all, as is usual; a number only if some were left out.",
        ),
    ),
    baseline="Files",
    costs_differ_by_harness=True,
)

_KINDS = {"core": "core", "stateful": "stateful", "multi_signal": "multi-signal", "chain": "chain"}
_AXES = {
    "rel": "relevance",
    "spec": "specificity",
    "act": "actionability",
    "stateful": "stateful",
    "multi_signal": "multi-signal",
}
EMO_BENCH = _question_set(
    "emo-bench",
    "emobench",
    name="emo-bench",
    description="Does a memory bring back the events that matter to how a person feels now?",
    file_hint="A retrieval run or a judged run, as the benchmark's scripts write it.",
    coverage=(
        "R@3 and the chain score are recomputed from the retrieved events. A judged run's score is its mean test "
        f"score times ten, which {JUDGE_KEPT}; their agreement is Krippendorff's alpha. A stateful pair's ratings "
        "count for both of its tests."
    ),
    item_noun="test",
    group_noun="type",
    score_label="R@3, or the judged score",
    metrics=(
        *_recomputed(
            {
                "r3_without_chain": "R@3 without chain",
                **{f"r3_{key}": f"R@3, {name}" for key, name in _KINDS.items()},
            }
        ),
        *_recomputed({"r3": "R@3"}, column=False),
        Metric("judged", "Judged overall", unit=" of 10", basis=JUDGED),
        Metric("judged_chain", "Chain", unit=" of 10", basis=RECOMPUTED),
        *(
            Metric(f"judged_{key}", name.capitalize(), unit=" of 10", basis=JUDGED)
            for key, name in {"core": "core", **_AXES}.items()
        ),
        *(
            Metric(f"alpha_{key}", f"Alpha, {name}", unit="", basis=JUDGED)
            for key, name in _AXES.items()
        ),
    ),
    cohort_fields=(
        CohortField("harness", "Harness", "harness", asked=True, choices=("emo-bench",)),
        CohortField("metric", "Metric", phrase=", {}"),
        CohortField("judges", "Panel of judges", absent="none", phrase=" by {}", quiet=True),
        CohortField(
            "judge_prompt", "Judge prompt", asked=True, phrase="", hint="For a judged run."
        ),
        CohortField(
            "labelling",
            "Labelling",
            asked=True,
            phrase="",
            choices=("blind", "disclosed"),
            hint="For a judged run.",
        ),
        CohortField("systems", "Set of systems shown together", absent="none", phrase=""),
    ),
    reference={"harness": "emo-bench", "metric": "R@3", "questions": "all"},
)

_CAPABILITIES = {
    "ie": "Extraction",
    "tr": "Temporal",
    "cd": "Conflict",
    "abs": "Abstention",
    "um": "User modelling",
}
ES_MEMEVAL = _question_set(
    "es-memeval",
    "esmemeval",
    name="ES-MemEval",
    description="1,427 questions on long emotional-support conversations with 18 seekers.",
    coverage=(
        f"{TEXT_KEPT} The score, the mean of the judge's 0, 1 or 2 as a share of 2, {JUDGE_KEPT}. F1 is recomputed "
        "where the file has the answers' text, and is otherwise as recorded, with a note."
    ),
    group_noun="capability",
    score_label="Judge score",
    metrics=(
        Metric("f1", "F1", column=True),
        *_judged(_CAPABILITIES),
        Metric("judge_score", "Mean grade", unit=" of 2", basis=JUDGED),
        *(Metric(f"f1_{key}", f"F1, {label.lower()}") for key, label in _CAPABILITIES.items()),
    ),
    cohort_fields=(
        *(HARNESS, READER, JUDGE, JUDGE_PROMPT),
        _asked("context_limit", "Context limit", ", context {}", hint="In tokens, or none."),
        CohortField(
            "failed_judgments",
            "Failed judgments",
            absent="none",
            phrase=", failed judgments {}",
            quiet=True,
        ),
    ),
    protocols={"ES-MemEval official": {"judge": "gpt-4o", "judge_prompt": "official"}},
)

QUESTION_SETS = (LOCOMO, LONGMEMEVAL, LIFEBENCH, WIRECAT, EMO_BENCH, ES_MEMEVAL)
