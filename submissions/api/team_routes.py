"""These routes list a team's runs, publish one, and put one through the gate."""

from collections.abc import Callable
from datetime import datetime

from django.core.paginator import Paginator
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from leaderboard.models import Result
from submissions import receipt_links
from submissions.actions import by_team
from submissions.api.callers import ReceiptToken, calling_team, own_submission, token_owner
from submissions.api.routes import Body, status
from submissions.api.schemas import SubmissionOut
from submissions.gate.baselines import announce_gate
from submissions.gate.decision import LAST, Gate, gate
from submissions.models import Submission
from submissions.team_runs import runs_of
from validation.comparison.answer import as_json

router = Router(tags=["Teams"], auth=ReceiptToken())


class Paging(Schema):
    page: int = Field(1, ge=1)
    per_page: int = Field(200, ge=1, le=1000)


class RunOut(Schema):
    id: str = Field(description="The submission's.")
    url: str = Field(description="Its page, for a member who is signed in.")
    created_at: datetime
    benchmark: str
    release: str
    memory: str
    run_name: str
    status: str
    visibility: str
    score: float | None
    cohort: str | None
    result_id: str | None
    gate: str = Field(description="One of not_asked, waiting, passed, failed, trial and accepted.")


class RunsOut(Schema):
    team: str
    runs: list[RunOut] = Field(description="Newest first.")
    next_page: int | None


class PublishIn(Schema):
    replaces: str | None = Field(
        None, max_length=100, description="The id of the team's submission whose row it takes."
    )


class GateIn(Schema):
    trial: bool = Field(False, description="The run is to be no baseline, even if it passes.")


class BaselineOut(Schema):
    id: str = Field(description="Its result's.")
    name: str
    score: float


class GroupOut(Schema):
    name: str
    label: str = Field(description="What the pages call the group.")
    questions: int
    score: float
    baseline_score: float
    difference: float
    interval: tuple[float, float] = Field(description="It is widened for the number of groups.")
    finding: str = Field(description="The run is better, worse, or within noise.")


class GateOut(Schema):
    worse: bool = Field(description="By more than noise, in a test paired by question.")
    sentence: str
    benchmark: str
    name: str
    score: float
    baseline: BaselineOut | None = Field(None, description="Null for a first run.")
    difference: float | None = Field(None, description="In points: this run minus the baseline.")
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    questions: int | None = Field(None, description="How many both have. Only those count.")
    differing: list[str] = Field([], description="The conditions that the two do not share.")
    groups: list[GroupOut] = []
    identical_answers: int | None = Field(None, description="Null unless you may read both runs'.")
    about_identical: str = Field("", description="What the identical answers show, in words.")
    usage: dict[str, tuple[float | None, float | None]] = Field(
        {}, description="Latency, tokens, cost and answer length: this run's, then the baseline's."
    )
    failures: dict[str, tuple[int, int]] = Field(
        {}, description="How often each kind of failure occurs in this run, then in the baseline."
    )
    regressed: list[str] = Field([], description="The questions on which it did worse.")
    improved: list[str] = []
    outcomes_hidden: bool = Field(
        False, description="The two lists are empty, since they would give away a private gold."
    )


@router.get("/runs", response=RunsOut, summary="The runs of the team whose token is sent")
def runs(request: HttpRequest, paging: Query[Paging]) -> Body:
    team = calling_team(request)
    page = Paginator(runs_of([team]), paging.per_page).get_page(paging.page)
    return {
        "team": team.name,
        "runs": [_run(request, each) for each in page] if page.number == paging.page else [],
        "next_page": page.next_page_number() if page.has_next() else None,
    }


def _run(request: HttpRequest, submission: Submission) -> Body:
    run = submission.submitted_run
    result = submission.result
    return {
        "id": submission.pk,
        "url": request.build_absolute_uri(receipt_links.team_path(submission)),
        "created_at": submission.created_at,
        "benchmark": submission.release.benchmark,
        "release": submission.release.name,
        "memory": run.memory,
        "run_name": run.run_name,
        "status": submission.status,
        "visibility": run.visibility,
        "score": result.score if result else None,
        "cohort": result.cohort.label if result else None,
        "result_id": result.pk if result else None,
        "gate": submission.gate_state,
    }


@router.post("/submissions/{id}/publish", response=SubmissionOut, summary="Publish a private run")
def publish(request: HttpRequest, id: str, body: PublishIn | None = None) -> Body:
    by_team.go_public(own_submission(request, id), body.replaces if body else None)
    return status(request, id)


@router.post(
    "/submissions/{id}/baseline",
    response=SubmissionOut,
    summary="Accept it as the baseline for the team's later runs",
)
def accept_baseline(request: HttpRequest, id: str) -> Body:
    by_team.accept_as_baseline(own_submission(request, id))
    return status(request, id)


@router.post(
    "/submissions/{id}/gate",
    response=SubmissionOut,
    summary="Say that it will be compared, so that it is no baseline until it has passed",
)
def expect_gate(request: HttpRequest, id: str, body: GateIn | None = None) -> Body:
    announce_gate(own_submission(request, id), is_trial=bool(body and body.trial))
    return status(request, id)


@router.get(
    "/submissions/{id}/comparison",
    response=GateOut,
    summary="Compare it with the team's baseline or a named run. The first answer is kept",
)
def comparison(request: HttpRequest, id: str, wanted: str = Query(LAST, alias="with")) -> Body:
    owner = token_owner(request)
    team = owner.team if owner else None
    submission = own_submission(request, id)

    def is_own(result: Result) -> bool:
        run = result.scored_run
        return run.pk == submission.submitted_run_id or (team is not None and run.team == team)

    return _gate(gate(submission, wanted, team), is_own)


def _gate(found: Gate, is_own: Callable[[Result], bool]) -> Body:
    body: Body = {
        "worse": found.is_worse,
        "sentence": found.sentence,
        "benchmark": str(found.result.release),
        "name": str(found.result),
        "score": found.result.score,
    }
    comparison = found.comparison
    pairing = comparison.with_evidence(is_own) if comparison else None
    if comparison is None or pairing is None:
        return body
    baseline = comparison.second
    body["baseline"] = {"id": baseline.pk, "name": str(baseline), "score": baseline.score}
    return body | as_json(pairing, comparison.differing, comparison.hides_outcomes)
