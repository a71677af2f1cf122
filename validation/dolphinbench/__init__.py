"""This module declares DolphinBench. Start reading its validator at `engine.py`.

An agent ingests three people's histories, then is graded on its calls to simulated apps.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from validation.benchmark import (
    SUBSET_KEY,
    Benchmark,
    CohortField,
    CompactForm,
    Demo,
    Download,
    Engine,
    FolderForm,
    Links,
    Metric,
    OfficialRuns,
)


def _engine() -> Engine:
    from validation.dolphinbench import engine

    return engine


def _compact_form() -> CompactForm:
    from validation.dolphinbench import compact

    return compact


def _folder_form() -> FolderForm:
    from validation.dolphinbench import packing

    return packing


def _read_judge_reply(reply: str) -> bool | None:
    from validation.dolphinbench.judge import read_reply

    return read_reply(reply)


def _demo() -> Demo:
    from validation.dolphinbench.demo import DEMO

    return DEMO


def _official_runs() -> OfficialRuns:
    from validation.dolphinbench.official import OFFICIAL_RUNS

    return OFFICIAL_RUNS


def _listed_files(manifest: Path) -> Mapping[str, str]:
    return json.loads(manifest.read_bytes())["files"]


DOLPHINBENCH = Benchmark(
    key="dolphinbench",
    name="DolphinBench",
    description=(
        "An agent takes in years of three people's messages, then must act on what it remembers."
    ),
    file_hint="A ZIP that holds ingestion.json and tests.json, full-size or compact.",
    coverage=(
        "Validation checks that every history message and test is present and unchanged, "
        "replays every check on the recorded calls, "
        "and matches each recorded judge answer to the exact question asked. "
        "Every verdict is recomputed. "
        "The judge's answers, the costs and the durations are as the submitter recorded them."
    ),
    item_noun="test",
    group_noun="persona",
    score_label="Tests passed",
    score_meaning="the share of the tests that the agent passed with this memory",
    metrics=tuple(
        Metric(persona, persona.title(), column=True) for persona in ("morgan", "alex", "riley")
    ),
    cohort_fields=(
        CohortField(
            "harness",
            "Harness",
            vocabulary="harness",
            asked=True,
            hint="The program that ran the agent.",
            choices=("Hermes", "Claude Code"),
        ),
        CohortField("model", "Agent model", vocabulary="model", phrase=" with {}"),
        CohortField("effort", "Reasoning effort", absent="default", phrase=", {} effort"),
        CohortField(
            SUBSET_KEY, "Set of tests", absent="all", phrase=", {}", quiet=True, added_later=True
        ),
    ),
    engine=_engine,
    demo=_demo,
    compact_form=_compact_form,
    folder_form=_folder_form,
    official_runs=_official_runs,
    links=Links(
        paper="https://arxiv.org/abs/2609.24971",
        repository="https://github.com/mem0ai/dolphinbench",
        guide="https://dolphinbench.ai/run/",
    ),
    download=Download(
        address=(
            "https://raw.githubusercontent.com/mem0ai/dolphinbench/"
            "81cb6f8405b40a9e76089cef650806a80af06ea2/manifest.json"
        ),
        sha256="40107f293243a6cb3941c16e75ce2e3495ed31c68a1015b8537efeb8dfec2ae9",
        licence="Apache-2.0",
        name="40107f29",
        listed_files=_listed_files,
    ),
    reference={"harness": "Hermes", "model": "gpt-5.6-luna", "effort": "high", SUBSET_KEY: "all"},
    baseline="Built-in",
    site_judging="sample",
    read_judge_reply=_read_judge_reply,
    phases=("ingestion", "execution", "grading"),
)
