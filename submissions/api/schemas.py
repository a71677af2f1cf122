"""These schemas say what the submission API takes and gives, and make /api/v1/docs."""

from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import Base64Bytes

from submissions.models import Submission
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.report import Decision, OptionalRole, Role


class DescriptionIn(Schema):
    description: dict[str, str] = Field(
        description="memory and harness; optionally run_name, harness_version, method, link, "
        "contact, replaces (a receipt link) and the benchmark's other cohort fields."
    )


class CreateIn(DescriptionIn):
    benchmark: str = Field(max_length=60)
    release: str = Field(max_length=100)
    run: str = Field("", max_length=200, description="Which run, if the file holds several.")
    map: dict[Literal[Role, OptionalRole, Decision], Annotated[str, Field(max_length=200)]] = Field(
        {},
        description="Which field of a row is its id, question, answer or verdict, if unclear. "
        "It may name the field of latency, input_tokens, cost or retrieved ids, or say none. "
        "It also takes the answer to a choice about the rows, such as repeated_rows: later.",
    )
    partial: bool = Field(False, description="Validate an unfinished run, as far as it goes.")
    private: bool = Field(False, description="For the team alone. It needs the team's token.")
    team: int | None = Field(
        None, ge=1, lt=2**63, description="For the form, where a member is signed in."
    )
    file_name: str = Field("submission", max_length=1000)
    size: int = Field(ge=0, lt=2**63, description="In bytes.")
    head: Base64Bytes = Field(b"", description=f"The file's first {HEAD_BYTES:,} bytes, in Base64.")
    tail: Base64Bytes = Field(
        b"", description=f"Its last {TAIL_BYTES:,}. With both, a hopeless file is refused now."
    )


class ChoicesIn(Schema):
    answers: dict[str, str] = Field(
        description="The ask of one of the status's choices, and the value of one option. "
        "release also takes any installed release, as BENCHMARK/NAME. "
        "all_runs: yes scores every system in the file, and may be sent during the upload."
    )


class CreatedOut(Schema):
    id: str
    status: str
    token: str = Field(description="The receipt's secret. It is given this once.")
    receipt_url: str
    team_url: str | None = Field(description="Its page for the team's members, if it has a team.")
    warnings: list[str]


class AttemptOut(Schema):
    status: str = Field(alias="state")
    validator: str
    started_at: datetime | None
    finished_at: datetime | None
    cause: str


class JudgingOut(Schema):
    sentence: str
    done: int
    total: int
    is_moving: bool
    waits_until: datetime | None = Field(description="For the daily budget.")


class SubmissionOut(Schema):
    id: str
    status: str = Field(
        description="uploading, expired, queued, validating, accepted, rejected, failed, "
        "withdrawn or removed."
    )
    message: str = Field(description="Where it stands, and what happens next.")
    visibility: str
    memory: str
    queue_position: int | None
    progress: float | None
    sha256: str
    result_id: str | None
    result_url: str | None
    duplicate: bool = Field(
        description="Whether the row is that of the same run, submitted earlier."
    )
    summary: dict[str, Any] | None
    judging: JudgingOut | None = Field(description="How far the site judge has come, if any.")
    problems: list[dict[str, Any]]
    choices: list[dict[str, Any]] = Field(
        description="What a rejected file leaves unclear. Answer them instead of uploading again."
    )
    notes: list[dict[str, Any]]
    conditions: dict[str, list[str]]
    runs: list[str] = Field(
        description="The ids of the submissions that share this upload, and its receipt's token."
    )
    attempts: list[AttemptOut] = Field(description="Oldest first.")

    @staticmethod
    def resolve_memory(status: dict[str, Any]) -> str:
        return Submission.objects.get(pk=status["id"]).submitted_run.memory

    @staticmethod
    def resolve_runs(status: dict[str, Any]) -> list[str]:
        return [each.pk for each in Submission.objects.get(pk=status["id"]).of_same_upload()]


class PartsOut(Schema):
    part_size: int = Field(description="Of every part but the last.")
    part_count: int
    stored: list[int] = Field(description="Parts are numbered from 1.")
    sha256: dict[int, str] = Field(
        description="As given for each part so far. Compare them before resuming."
    )


class PartIn(Schema):
    number: int
    sha256: str = Field(
        "", pattern="^([0-9a-f]{64})?$", description="Of the part's bytes. It cannot change later."
    )


class UrlsIn(Schema):
    parts: list[PartIn] = Field(max_length=100)


class UrlsOut(Schema):
    urls: dict[int, str] = Field(
        description="PUT each part's bytes to its URL, which may be relative to the portal."
    )
