"""This package builds a benchmark from a TOML file. docs/adding-a-benchmark.md has its keys."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from validation.benchmark import Benchmark, CohortField, Engine, Links, ReleaseError
from validation.declared.declaration import VERDICTS, Declaration, parse
from validation.questionsets.declaring import (
    FILE_HINT,
    HARNESS,
    RESTS_ON_THE_JUDGE,
    ROWS_ARE_ADDED_UP,
    SCORE_LABEL,
    USUAL_FIELDS,
    asked,
    judged,
    question_set,
    recomputed,
)

_USUAL_FIELDS = {field.key: field for field in USUAL_FIELDS}
_SCORE_LABELS = {VERDICTS: SCORE_LABEL, "exact match": "Exact match", "token f1": "Token F1"}
_ANSWERS_HINT = "Your harness's result file, or a CSV of id and answer. Bare, gzipped or zipped."
_RECOMPUTED = "is recomputed from the answers' text, with case, punctuation and articles set aside"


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

    has_verdicts = declaration.scoring == VERDICTS
    basis = RESTS_ON_THE_JUDGE if has_verdicts else _RECOMPUTED
    benchmark = Benchmark(
        key=declaration.key,
        name=declaration.name,
        description=declaration.description,
        file_hint=FILE_HINT if has_verdicts else _ANSWERS_HINT,
        coverage=f"{ROWS_ARE_ADDED_UP} The score {basis}.",
        item_noun="question",
        group_noun="group",
        score_label=_SCORE_LABELS[declaration.scoring],
        metrics=judged(declaration.groups) if has_verdicts else recomputed(declaration.groups),
        cohort_fields=_cohort_fields(declaration),
        engine=engine,
        protocols=declaration.protocols,
        plain_sample=_plain_sample(has_verdicts),
        links=Links(declaration.paper, declaration.repository, declaration.guide),
        questions_from="Its maintainers have the questions.",
        declaration=text,
        site_judging="answers" if has_verdicts else "",
    )
    return question_set(benchmark)


def _cohort_fields(declaration: Declaration) -> tuple[CohortField, ...]:
    fields = {HARNESS.key: HARNESS}
    for key, label in declaration.cohort_fields.items():
        as_text = label.lower().replace("{", "{{").replace("}", "}}")
        own = asked(key, label, f", {as_text} {{}}", of_judging=key.startswith("judge"))
        fields[key] = replace(_USUAL_FIELDS.get(key, own), label=label)
    return tuple(fields.values())


def _plain_sample(has_verdicts: bool) -> str:
    if has_verdicts:
        return "id,answer,verdict\nq1,Last spring,true\nq2,A blue bicycle,false\n"
    return "id,answer\nq1,Last spring\nq2,A blue bicycle\n"
