"""Turning a validator's report into a result. Call these inside `changing_board()`."""

from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.models import Outcomes, Release, Result, Visibility
from leaderboard.placement import place
from validation.report import Report


def results_on(board_id: int) -> QuerySet[Result]:
    """Those of a release and of its equivalents."""
    return Result.objects.filter(Q(release=board_id) | Q(release__same_as=board_id))


def live_result(release: Release, archive_sha256: str, run: str) -> Result | None:
    """The result that this archive already has. A removed one counts, so that uploading again undoes no removal."""
    same = results_on(release.board_id).filter(archive_sha256=archive_sha256, run=run)
    return same.exclude(visibility=Visibility.WITHDRAWN).first()


def record_validation(result: Result, report: Report, validator: str) -> None:
    """An accepted report sets the figures. A rejected one leaves them, and flags the result."""
    summary: dict[str, Any] = report.summary or {}
    entry = {"at": timezone.now().isoformat(), "validator": validator, "status": report.status}
    result.validations = [*result.validations, {**entry, "score": summary.get("score")}]
    result.is_flagged = not summary
    if summary:
        result.summary, result.observed = summary, report.conditions
        result.score, result.items = summary["score"], summary["items"]
        result.cost = summary.get("total_cost_usd")
        result.median_latency = summary.get("median_latency_seconds")
        result.p95_latency = summary.get("p95_latency_seconds")
        result.is_ceiling = summary.get("ceiling", False)
        result.notes = [asdict(note) for note in report.notes]
    place(result)
    if summary:
        Outcomes(
            result=result,
            items=[[item.id, item.group, item.score, item.failure] for item in report.outcomes],
            lines={item.id: [vars(line) for line in item.lines] for item in report.outcomes},
        ).save()
