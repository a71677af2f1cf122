"""Turning a validator's report into a result."""

from django.utils import timezone

from leaderboard.board.lock import require_board_lock
from leaderboard.models import Release, Result, Run, Trust, Visibility
from leaderboard.models.result import Validation
from leaderboard.runs.outcomes import store_outcomes
from leaderboard.runs.saving import save_run
from validation.report import Report, Summary


def live_result(release: Release, archive_sha256: str, run: str) -> Result | None:
    """The result that this archive has already.

    A removed one counts, so that uploading again undoes no removal.
    """
    same = Result.objects.on_board(release.board_id).filter(
        judge="", scored_run__archive_sha256=archive_sha256, scored_run__key_in_archive=run
    )
    return same.exclude(scored_run__visibility=Visibility.WITHDRAWN).first()


def add_result(run: Run, release: Release, trust: Trust, judge: str = "") -> Result:
    """An unsaved result, which is saved with its run."""
    result = Result(scored_run=run, release=release, trust=trust, judge=judge)
    run.all_results.append(result)
    return result


def record_report(result: Result, report: Report, validator: str) -> None:
    """An accepted report sets the scores. A rejected one leaves them, and flags the result.

    The result is one of its run's `all_results`.
    """
    require_board_lock()
    summary = report.summary
    validation = Validation(
        at=timezone.now().isoformat(),
        validator=validator,
        status=report.status,
        score=summary["score"] if summary else None,
    )
    result.validations = [*result.validations, validation]
    result.is_flagged = summary is None
    if summary:
        set_scores(result, summary)
        result.observed = report.conditions
        result.notes = [note.as_json() for note in report.notes]
    save_run(result.scored_run)
    if summary:
        store_outcomes(result, report.outcomes)


def set_scores(result: Result, summary: Summary) -> None:
    result.summary = summary
    result.score = summary["score"]
    result.items = summary["items"]
    result.cost = summary.get("total_cost_usd")
    result.median_latency = summary.get("median_latency_seconds")
    result.p95_latency = summary.get("p95_latency_seconds")
    result.questions = summary.get("questions", summary["items"])
    result.is_ceiling = summary.get("ceiling", False)
