"""Carry a report over to the run that takes a reported run's place.

The new run gets a copy of the report, which stays with it if the runs are unlinked. A maintainer
can dismiss the copy alone, if the new run has mended the fault.
"""

from django.db.models import Q
from django.db.models.functions import Coalesce

from leaderboard.board_lock import expire_pages, require_board_lock
from leaderboard.models import Dispute, Origin, Run, Visibility

_REPORTS = Dispute.objects.annotate(original=Coalesce("carried_from", "pk"))


def carry_through_lineage(run: Run) -> None:
    """Give each run of this one's lineage the reports that stand against the runs it replaces."""
    require_board_lock()
    latest: dict[int, Dispute] = {}  # maps an original report's id to its last copy
    for member in Run.objects.filter(lineage=run.lineage).order_by("generation"):
        own = {report.original: report for report in _REPORTS.filter(run=member)}
        for original, report in latest.items():
            if original not in own and report.state != Dispute.State.DISMISSED:
                _copy(report, member, is_same_owner=True)
        latest |= own
    run.refresh_from_db(fields=("is_disputed",))


def carry_from_withdrawn(run: Run) -> None:
    """Carry a withdrawn run's reports to the next run of its team, or under its name.

    The given run has just changed, and may be either of the two. Unless team and name are both
    the same, the new run may be another system or somebody else's, so the copy is an open report.
    """
    require_board_lock()
    settled = _REPORTS.filter(
        ~Q(run__visibility=Visibility.WITHDRAWN) | Q(state=Dispute.State.DISMISSED)
    )
    left_behind = _REPORTS.filter(run__in=Run.objects.filter(_is_alike(run)))
    left_behind = left_behind.exclude(original__in=settled.values("original"))
    for report in {each.original: each for each in left_behind.order_by("pk")}.values():
        heir = _next_run(report)
        if heir is None:
            continue
        is_same_team = bool(heir.team_id) and heir.team_id == report.run.team_id
        # The text of an open report is for the owner of the reported run alone.
        if is_same_team or report.state == Dispute.State.UPHELD:
            _copy(report, heir, is_same_team and heir.memory_key == report.run.memory_key)
            run.refresh_from_db(fields=("is_disputed",))


def _is_alike(run: Run) -> Q:
    is_related = Q(memory_key=run.memory_key)
    if run.team_id:
        is_related |= Q(team=run.team_id)
    return is_related & Q(release__benchmark=run.release.benchmark, origin=Origin.UPLOADED)


def _next_run(report: Dispute) -> Run | None:
    """Return a run of the same team or name that came to the board after the report, if any."""
    alike = Run.objects.filter(_is_alike(report.run), is_sample=False).exclude(archive_sha256="")
    live = alike.filter(visibility__in=(Visibility.PUBLIC, Visibility.HELD))
    return live.exclude(results__created_at__lt=report.created_at).first()


def _copy(report: Dispute, heir: Run, is_same_owner: bool) -> None:
    copy = heir.disputes.create(
        carried_from_id=report.carried_from_id or report.pk,
        awaits_review=True,
        reporter=report.reporter,
        reason=report.reason,
        created_at=report.created_at,
        answer=report.answer if is_same_owner else "",
        state=report.state if is_same_owner else Dispute.State.OPEN,
    )
    if copy.state == Dispute.State.UPHELD:
        Run.objects.filter(pk=heir.pk).update(is_disputed=True)
        expire_pages()
