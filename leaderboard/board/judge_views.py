"""A board has one view of the scores as submitted, and one for each site judge.

A view has one judge's results, so no run appears in it twice.
"""

from dataclasses import dataclass

from django.db.models import Count, Q

from leaderboard.board.filters import SITE, SUBMITTED
from leaderboard.models import Judge, Origin, Result, Run, Screening, Visibility


@dataclass(frozen=True)
class JudgeView:
    judge: str  # the judge's id, or empty for each run's own verdicts
    name: str
    runs: int
    is_retired: bool = False

    @property
    def filter(self) -> str:
        """Return the value of the `judge` filter that asks for this view."""
        if self.is_retired:
            return self.judge
        return SITE if self.judge else SUBMITTED


def judge_views(board_id: int | None, current: Judge | None) -> list[JudgeView]:
    """List the current judge's view, the one as submitted, and each retired judge's with rows."""
    listed = Result.objects.filter(is_listed=True, cohort__release=board_id)
    runs = dict(listed.values_list("cohort__judge").annotate(Count("pk")))
    views = [JudgeView(current.pk, str(current), runs.get(current.pk, 0))] if current else []
    views.append(JudgeView("", "As submitted or published", runs.get("", 0)))
    for judge in Judge.objects.filter(pk__in=runs, is_current=False).defer("prompts"):
        views.append(JudgeView(judge.pk, str(judge), runs[judge.pk], is_retired=True))
    return views


def count_waiting_runs(board_id: int | None, judge: Judge) -> int:
    """Count the board's uploads that have answers, but no result by this judge yet."""
    listed = Result.objects.filter(is_listed=True, cohort__release=board_id, is_flagged=False)
    has_row = Q(pk__in=listed.exclude(screen=Screening.SKIPPED).values("scored_run"))
    # A file of answers alone has no result at all until a judge has marked it.
    is_on_board = Q(release=board_id) | Q(release__same_as=board_id)
    has_answers_alone = is_on_board & Q(results=None) & ~Q(archive_sha256="")
    uploads = Run.objects.filter(
        has_row | has_answers_alone,
        origin=Origin.UPLOADED,
        visibility=Visibility.PUBLIC,
        is_sample=False,
    )
    judged = listed.filter(judge=judge.pk).values("scored_run")
    return uploads.exclude(pk__in=judged).values("pk").distinct().count()
