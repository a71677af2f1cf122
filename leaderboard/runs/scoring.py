"""Turn a validator's report into a result."""

from django.db.models import Q
from django.utils import timezone

from leaderboard.board_lock import require_board_lock
from leaderboard.models import Origin, Release, Result, Run, Trust, Visibility
from leaderboard.models.result import Validation
from leaderboard.questions.known_errors import set_score_without_errors
from leaderboard.runs.outcomes import store_outcomes
from leaderboard.runs.saving import save_run
from validation.report import Report, Summary


def live_result(release: Release, archive_sha256: str, run: str) -> Result | None:
    """Return the result that this archive already has on the release's board, if any."""
    same = live_run(release, Run(archive_sha256=archive_sha256, key_in_archive=run))
    return same.main_result if same else None


def live_run(release: Release, like: Run) -> Run | None:
    """Return another run on the release's board that has the same content or archive.

    A removed one counts, so that uploading again undoes no removal. So does a published row to
    which that content is attached.
    """
    is_same = Q(archive_sha256=like.archive_sha256, key_in_archive=like.key_in_archive)
    is_same &= Q(origin=Origin.UPLOADED)
    if like.content_sha256:
        is_same |= Q(content_sha256=like.content_sha256)
    board = release.with_equivalents()
    same = Run.objects.filter(is_same).filter(Q(release__in=board) | Q(results__release__in=board))
    blocking = (Visibility.PUBLIC, Visibility.HELD, Visibility.REMOVED)
    return same.filter(visibility__in=blocking, is_sample=False).exclude(pk=like.pk).first()


def add_result(run: Run, release: Release, trust: Trust, judge: str = "") -> Result:
    """Add an unsaved result to the run. Saving the run saves the result too."""
    result = Result(scored_run=run, release=release, trust=trust, judge=judge)
    run.all_results.append(result)
    return result


def record_report(result: Result, report: Report, validator: str) -> None:
    """Save the report's scores and outcomes. The result is one of its run's `all_results`."""
    require_board_lock()
    set_from_report(result, report, validator)
    save_run(result.scored_run)
    if report.summary:
        store_outcomes(result, report.outcomes)


def set_from_report(result: Result, report: Report, validator: str) -> None:
    """An accepted report sets the scores. A rejected one leaves them, and flags the result."""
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
        _set_screen(result, summary)
        set_scores(result, summary)
        set_score_without_errors(result, report.outcomes)
        result.observed = report.conditions
        result.notes = [note.as_json() for note in report.notes]


def _set_screen(result: Result, summary: Summary) -> None:
    """Store the screen's status. A change of status or score undoes a maintainer's clearing."""
    screen = summary["screen"]["status"] if "screen" in summary else result.screen
    if result.is_cleared and (screen, summary["score"]) != (result.screen, result.score):
        result.is_cleared = False
    result.screen = screen


def set_scores(result: Result, summary: Summary) -> None:
    result.summary = summary
    result.score = summary["score"]
    result.items = summary["items"]
    result.cost = summary.get("total_cost_usd")
    result.median_latency = summary.get("median_latency_seconds")
    result.p95_latency = summary.get("p95_latency_seconds")
    result.questions = summary.get("questions", summary["items"])
    result.is_ceiling = summary.get("ceiling", False)
