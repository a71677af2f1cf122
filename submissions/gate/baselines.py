"""Chooses which of a team's runs the gate means by `last`, and remembers the gate's answers."""

from datetime import datetime
from itertools import pairwise

from django.db.models import Q, QuerySet

from accounts.models import Team
from leaderboard.models import Result
from leaderboard.models.result import ResultQuerySet
from leaderboard.runs.comparison import differ_only_in_questions
from leaderboard.runs.outcomes import items_of
from leaderboard.runs.transitions import OWNERS
from submissions.models.submission import GateState, Submission


def announce_gate(submission: Submission, is_trial: bool) -> None:
    """Keep a run from being a baseline before it has passed, even if its job is cancelled."""
    record_state(submission, GateState.TRIAL if is_trial else GateState.WAITING)


def record_state(submission: Submission, state: GateState) -> None:
    """Only the gate's first answer counts, so a later comparison changes no baseline."""
    undecided = (GateState.NOT_ASKED, GateState.WAITING)
    Submission.objects.filter(pk=submission.pk, gate_state__in=undecided).update(gate_state=state)


def is_first_run(submission: Submission, result: Result, team: Team) -> bool:
    """Return whether the team had sent no other run on this benchmark, trials aside."""
    accepted = _earlier(submission, team).filter(
        Q(submitted_run__archive_sha256__gt="") | Q(submitted_run__copy_of__isnull=False)
    )
    others = accepted.exclude(gate_state=GateState.TRIAL)
    return not others.exclude(_has_content(result.scored_run.content_sha256)).exists()


def last_baselines(submission: Submission, result: Result, team: Team) -> list[Result]:
    """Return the baseline, followed by any older results that have questions which it lacks.

    The list is empty if no eligible result shares a question.
    """
    eligible = _eligible(_earlier(submission, team))
    same_system = eligible.filter(scored_run__memory_key=submission.submitted_run.memory_key)
    candidates = same_system if same_system.exists() else eligible
    ordered = sorted(candidates.on_board(result.release.board_id), key=lambda each: each.precedence)
    ordered.sort(key=_baseline_time, reverse=True)
    ordered.sort(key=lambda each: _unsuitability(each, result))
    asked = {item.id for item in items_of(result)}
    # A smoke test of a few questions must not stand in for a full run.
    for needed in (len(asked) / 2, 1):
        for position, candidate in enumerate(ordered):
            if candidate.items >= needed and len(_shared(candidate, asked)) >= needed:
                return _with_fuller_runs(candidate, ordered[position + 1 :], asked)
    return []


def _with_fuller_runs(baseline: Result, older: list[Result], asked: set[str]) -> list[Result]:
    """A subset that passed must not hide a later fall on the questions that it left out."""
    chosen = [baseline]
    lacking = asked - _shared(baseline, asked)
    for newer, candidate in pairwise([baseline, *older]):
        # A team that accepts a run has given up the scores before it.
        is_accepted = newer.scored_run.submission.gate_state == GateState.ACCEPTED
        if not lacking or is_accepted or not differ_only_in_questions(baseline, candidate):
            break
        if added := _shared(candidate, lacking):
            chosen.append(candidate)
            lacking -= added
    return chosen


def _earlier(submission: Submission, team: Team) -> QuerySet[Submission]:
    return Submission.objects.filter(
        submitted_run__team=team,
        created_at__lt=submission.created_at,
        release__benchmark=submission.release.benchmark,
        release__is_synthetic=submission.release.is_synthetic,
    )


def _has_content(sha256: str) -> Q:
    """Match the submissions of one run. A duplicate keeps no hash of its own."""
    if not sha256:
        return Q(pk__in=[])
    own = Q(submitted_run__content_sha256=sha256)
    return own | Q(submitted_run__copy_of__content_sha256=sha256)


def _eligible(earlier: QuerySet[Submission]) -> ResultQuerySet:
    """Return the results of runs that passed, or were never gated and have no failed copy."""
    hashes = earlier.filter(gate_state=GateState.FAILED).values_list(
        "submitted_run__content_sha256", "submitted_run__copy_of__content_sha256"
    )
    failed = {own or originals for own, originals in hashes} - {"", None}
    is_ungated = Q(gate_state=GateState.NOT_ASKED) & ~Q(submitted_run__content_sha256__in=failed)
    is_approved = Q(gate_state__in=(GateState.PASSED, GateState.ACCEPTED))
    results = Result.objects.filter(
        scored_run__submission__in=earlier.filter(is_ungated | is_approved),
        scored_run__visibility__in=OWNERS,
        is_flagged=False,
    )
    return results.for_display().select_related("scored_run__submission")


def _baseline_time(candidate: Result) -> datetime:
    submission = candidate.scored_run.submission
    return submission.made_baseline_at or submission.created_at


def _unsuitability(candidate: Result, result: Result) -> tuple[bool, bool, bool]:
    """Order the candidates, the most alike first.

    The very same run comes last, so that a repeated job gets the same answer. It does not if the
    team has accepted it, which is how a job that failed comes to pass.
    """
    run = candidate.scored_run
    is_repeat = run.content_sha256 == result.scored_run.content_sha256
    return (
        is_repeat and run.submission.gate_state != GateState.ACCEPTED,
        not differ_only_in_questions(result, candidate),
        candidate.judge != result.judge,
    )


def _shared(candidate: Result, asked: set[str]) -> set[str]:
    return asked.intersection(item.id for item in items_of(candidate))
