"""This module checks a declaration file's keys, and words any mistake in them."""

import tomllib
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from validation.benchmark import SUBSET_KEY, ReleaseError
from validation.questionsets.declaring import SPREAD
from validation.registry import BENCHMARKS
from validation.text import printable

VERDICTS = "recorded verdicts"
SCORES = "recorded scores"
CHOICE = "multiple choice"
CREDIT_KEY = "credit"  # Under recorded scores, this cohort field says whether any was partial.
PARTIAL_CREDIT = "partial credit"
# The form, the import and the exports have fields of these names.
_PORTAL_FIELDS = (
    "benchmark caveats ceiling cohort contact cost file harness_version id items latency link "
    "memory method note p95 passes private rank release replaces run run_name score shown_with "
    "site_judge source synthetic team trust"
)
TAKEN_KEYS = {*_PORTAL_FIELDS.split(), *(metric.key for metric in SPREAD), SUBSET_KEY}
_EXPECTED = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such key",
    "string_type": "text in quotes is expected",
    "float_type": "a number without quotes is expected",
    "dict_type": "a table is expected",
}


def _plain(text: str) -> str:
    words = " ".join(text.split())
    if not words or printable(words, len(words)) != words:
        raise ValueError("plain text is expected")
    return words


def _free(key: str) -> str:
    if not (key.isascii() and key.isidentifier() and key.islower() and len(key) <= 40):
        raise ValueError("a key of up to 40 small letters, digits and underscores is expected")
    if key in TAKEN_KEYS:
        raise ValueError("the portal uses this name itself, so choose another")
    return key


def _benchmark_key(key: str) -> str:
    if not (key.isascii() and key.replace("-", "").isalnum() and key.islower() and len(key) <= 40):
        raise ValueError("up to 40 small letters, digits and hyphens are expected")
    if key in BENCHMARKS:
        raise ValueError("a built-in benchmark has this key")
    return key


def _web_address(address: str) -> str:
    if not address.startswith(("https://", "http://")):
        raise ValueError("an http or https address is expected")
    return address


def _in_any_spelling(value: object) -> object:
    return value.lower().replace("_", " ").replace("-", " ") if isinstance(value, str) else value


Name = Annotated[str, StringConstraints(max_length=120), AfterValidator(_plain)]
Sentence = Annotated[str, StringConstraints(max_length=500), AfterValidator(_plain)]
Key = Annotated[str, AfterValidator(_free)]
Address = Annotated[Sentence, AfterValidator(_web_address)]
Scoring = Literal[
    "recorded verdicts", "recorded scores", "exact match", "token f1", "multiple choice"
]


class Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    key: Annotated[str, AfterValidator(_benchmark_key)]
    name: Name
    description: Sentence
    questions: Sentence  # This is a path from the declaration's folder.
    scoring: Annotated[Scoring, BeforeValidator(_in_any_spelling)]
    maximum: float = Field(1.0, gt=0, allow_inf_nan=False)  # This recorded score is full marks.
    paper: Address = ""
    repository: Address = ""
    guide: Address = ""
    groups: dict[Key, Name] = Field({}, max_length=30)
    cohort_fields: dict[Key, Name] = Field({}, max_length=12)
    protocols: dict[Name, dict[str, Name]] = Field({}, max_length=30)

    @property
    def maximum_score(self) -> float | None:
        """Return full marks, or None if runs record no scores."""
        return self.maximum if self.scoring == SCORES else None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if "maximum" in self.model_fields_set and self.scoring != SCORES:
            raise ValueError(f'maximum: only scoring = "{SCORES}" has one')
        if self.scoring == SCORES and CREDIT_KEY in (*self.groups, *self.cohort_fields):
            raise ValueError(f"{CREDIT_KEY}: recorded scores use this name, so choose another")
        for key in self.groups:
            if key in (*self.cohort_fields, "harness", "model"):
                raise ValueError(f"groups.{key}: a cohort field has this key too")
        for protocol, conditions in self.protocols.items():
            for key in conditions:
                if key == "harness" or key not in self.cohort_fields:
                    raise ValueError(f"protocols.{protocol}.{key}: it is not in cohort_fields")
        return self


def parse(text: str, name: str = "The declaration") -> Declaration:
    try:
        return Declaration.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise ReleaseError(f"{name} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise ReleaseError(f"{name} cannot be used. {_mistakes(error)}") from None


def _mistakes(error: ValidationError) -> str:
    sentences = []
    for mistake in error.errors():
        key = ".".join(str(part) for part in mistake["loc"] if part != "[key]")
        what = _EXPECTED.get(mistake["type"]) or mistake["msg"].removeprefix("Value error, ")
        sentences.append(printable(f"{key}: {what}." if key else f"{what}.", 300))
    return " ".join(sentences)
