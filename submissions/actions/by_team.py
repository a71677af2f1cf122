"""A team can do these things to its runs, beyond what a receipt allows."""

from django.db import transaction
from django.utils import timezone

from leaderboard.models import Result, Run
from leaderboard.refusals import not_possible
from leaderboard.runs.other_runs import other_full_runs
from leaderboard.runs.transitions import OWNERS, Change, allows, make_change
from submissions.editing import SUBMITTER, editing
from submissions.models import Submission
from submissions.models.submission import GateState
from submissions.owners import Owner
from validation.text import counted, show


def replaceable(run: Run) -> list[Submission]:
    """Return the team's submissions that have a row on this run's board, the newest first."""
    listed = Result.objects.on_board(run.release.board_id).filter(is_listed=True)
    rows = listed.filter(scored_run__team=run.team_id)
    found = Submission.objects.filter(submitted_run__in=rows.values("scored_run"))
    return list(found.select_related("submitted_run").prefetch_related("submitted_run__results"))


def go_public(
    submission: Submission, replaces: str | None = None, tries: int | None = None
) -> None:
    """Publish a private run, unless `tries` is no longer the team's count of other full runs.

    `replaces` is a submission's id, or empty for none. If it is None, the earlier choice stands.
    """
    with editing(submission) as fresh:
        run = fresh.submitted_run
        make_change(Change.GO_PUBLIC, run)
        if tries not in (None, other_full_runs(run)):
            now = counted(other_full_runs(run), "other full run")
            raise not_possible(f"Your team has now scored {now}. Publish again if you accept that.")
        if replaces is not None:
            fresh.replaces = next((each for each in replaceable(run) if each.pk == replaces), None)
        if replaces and fresh.replaces is None:
            message = f"{show(replaces)} is not one of your team's rows on this board."
            raise not_possible(f"{message} Choose again.")
        fresh.gate_state = GateState.ACCEPTED
        SUBMITTER.did(fresh, "Published it.")


def accept_as_baseline(submission: Submission) -> None:
    """Make the gate compare the team's later runs with this one, whatever it said of this one."""
    with editing(submission) as fresh:
        run = fresh.submitted_run
        if run.team_id is None:
            raise not_possible("Only a team's run can be a baseline.")
        if run.copy_of_id:
            raise not_possible("The same run was submitted earlier. Accept that submission.")
        if fresh.result is None or fresh.result.is_flagged or run.visibility not in OWNERS:
            raise not_possible("A baseline needs a valid score, and must not have been withdrawn.")
        fresh.gate_state = GateState.ACCEPTED
        fresh.made_baseline_at = timezone.now()
        SUBMITTER.did(fresh, "Accepted it as the gate's baseline.")


@transaction.atomic
def move_into_team(submission: Submission, owner: Owner) -> None:
    """Give an upload's runs to a team. The caller has checked that the member holds its receipt."""
    owner.hold()
    _move(submission, owner)
    for other in submission.of_same_upload():
        if allows(Change.JOIN_TEAM, other.submitted_run):
            _move(other, owner)


def _move(submission: Submission, owner: Owner) -> None:
    with editing(submission) as fresh:
        run = fresh.submitted_run
        if run.team == owner.team:
            return
        make_change(Change.JOIN_TEAM, run)
        owner.take(fresh)
        if run.is_accepted:
            run.earlier_tries = other_full_runs(run, before=fresh.created_at)
        SUBMITTER.did(fresh, f"Moved it into the team {show(owner.team.name)}.")
