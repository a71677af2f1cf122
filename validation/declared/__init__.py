"""This package builds a benchmark from a TOML file. docs/adding-a-benchmark.md has its keys."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from validation.benchmark import Benchmark, CohortField, Engine, Links, ReleaseError
from validation.declared.declaration import (
    CHOICE,
    CREDIT_KEY,
    PARTIAL_CREDIT,
    SCORES,
    VERDICTS,
    Declaration,
    parse,
)
from validation.questionsets.declaring import (
    FILE_HINT,
    HARNESS,
    RESTS_ON_THE_JUDGE,
    ROWS_ARE_ADDED_UP,
    SCORE_LABEL,
    SCORE_MEANING,
    USUAL_FIELDS,
    asked,
    judged,
    question_set,
    recomputed,
)

_USUAL_FIELDS = {field.key: field for field in USUAL_FIELDS}
_CREDIT = CohortField(
    CREDIT_KEY, "Kind of credit", absent=PARTIAL_CREDIT, phrase=", {}", quiet=True
)
_ANSWERS_HINT = (
    "Send your harness's result file, or a CSV of id and answer. It may be gzipped or zipped."
)
_ANSWERS_SAMPLE = "id,answer\nq1,Last spring\nq2,A blue bicycle\n"
_RECOMPUTED = "is recomputed from the answers' text, with case, punctuation and articles set aside"


class _Wording(NamedTuple):
    """These are the words in which a benchmark's pages describe one way of scoring."""

    score_label: str
    score_meaning: str
    basis: str  # This completes a sentence that starts with "The score".
    file_hint: str
    plain_sample: str


def _wording(declaration: Declaration) -> _Wording:
    top = declaration.maximum
    return {
        VERDICTS: _Wording(
            SCORE_LABEL,
            SCORE_MEANING,
            RESTS_ON_THE_JUDGE,
            FILE_HINT,
            "id,answer,verdict\nq1,Last spring,true\nq2,A blue bicycle,false\n",
        ),
        SCORES: _Wording(
            "Mean score",
            "the mean score that {judge} gave its answers, as a share of the top score",
            f"is the mean of the scores that the submitter's judge gave, as a share of {top:g}. "
            "Neither the screen nor the site judge checks them",
            FILE_HINT.replace("verdict", "score"),
            f"id,answer,score\nq1,Last spring,{top:g}\nq2,A blue bicycle,{top / 2:g}\n",
        ),
        "exact match": _Wording(
            "Exact match",
            "the share of its answers that match the gold answer",
            _RECOMPUTED,
            _ANSWERS_HINT,
            _ANSWERS_SAMPLE,
        ),
        "token f1": _Wording(
            "Token F1",
            "how far its answers use the same words as the gold answers",
            _RECOMPUTED,
            _ANSWERS_HINT,
            _ANSWERS_SAMPLE,
        ),
        CHOICE: _Wording(
            "Accuracy",
            "the share of the questions on which it chose the right option",
            "is recomputed from the option that each answer chooses. "
            "An answer that names several options, or none, is wrong",
            _ANSWERS_HINT,
            "id,answer\nq1,(c)\nq2,The answer is B.\n",
        ),
    }[declaration.scoring]


def read_declaration(path: Path) -> tuple[Benchmark, Path]:
    """Return the benchmark that the file declares, and the path of its question file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ReleaseError(f"{path.name} is not UTF-8 text. Save it as that.") from None
    questions = path.parent / parse(text, path.name).questions
    if not questions.is_file():
        raise ReleaseError(f"{path.name} cannot be used. questions: there is no file {questions}.")
    return declared_benchmark(text), questions


@lru_cache(maxsize=256)
def declared_benchmark(text: str) -> Benchmark:
    declaration = parse(text)

    def engine() -> Engine:
        from validation.declared.reader import engine_for

        return engine_for(declaration)

    wording = _wording(declaration)
    is_judged = declaration.scoring in (VERDICTS, SCORES)
    benchmark = Benchmark(
        key=declaration.key,
        name=declaration.name,
        description=declaration.description,
        file_hint=wording.file_hint,
        coverage=f"{ROWS_ARE_ADDED_UP} The score {wording.basis}.",
        item_noun="question",
        group_noun="group",
        score_label=wording.score_label,
        score_meaning=wording.score_meaning,
        metrics=judged(declaration.groups) if is_judged else recomputed(declaration.groups),
        cohort_fields=_cohort_fields(declaration),
        engine=engine,
        protocols=declaration.protocols,
        plain_sample=wording.plain_sample,
        links=Links(declaration.paper, declaration.repository, declaration.guide),
        questions_from="Its maintainers have the questions.",
        declaration=text,
        site_judging="answers" if declaration.scoring == VERDICTS else "",
        maximum_score=declaration.maximum_score,
        group_labels=declaration.groups,
    )
    return question_set(benchmark)


def _cohort_fields(declaration: Declaration) -> tuple[CohortField, ...]:
    fields = {HARNESS.key: HARNESS}
    for key, label in declaration.cohort_fields.items():
        as_text = label.lower().replace("{", "{{").replace("}", "}}")
        own = asked(key, label, f", {as_text} {{}}", of_judging=key.startswith("judge"))
        fields[key] = replace(_USUAL_FIELDS.get(key, own), label=label)
    if declaration.scoring == SCORES:
        fields[CREDIT_KEY] = _CREDIT
    return tuple(fields.values())
