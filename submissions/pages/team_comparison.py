"""A team compares its own results, private ones too, with each other and with public ones."""

from functools import partial

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import Team
from accounts.pages.access import for_user, private
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Result
from leaderboard.models.result import ResultQuerySet
from leaderboard.pages.access import public_result
from leaderboard.pages.compare import MOST_CHOICES, comparable_with, comparison_page
from leaderboard.runs.transitions import OWNERS
from submissions import receipt_links


def _own_results(user: User) -> ResultQuerySet:
    own = Result.objects.filter(scored_run__team__in=Team.objects.of(user))
    return own.filter(scored_run__visibility__in=OWNERS).for_display()


def _own_or_public(user: User, key: str) -> Result:
    own = _own_results(user).filter(pk=key).first() if key.isalnum() else None
    return own or public_result(key)


def choices_for(user: User, result: Result) -> list[Row]:
    """Return the team's unlisted results on the same board, and then the public results."""
    own = _own_results(user).on_board(result.release.board_id).filter(is_listed=False)
    own = own.filter(Q(cohort__is_retired=False) | Q(judge=result.judge))
    newest = own.exclude(pk=result.pk).order_by("cohort", "-created_at")[:MOST_CHOICES]
    rows = rows_for(result.release.spec, list(newest))
    rows.sort(key=lambda row: row.result.cohort_id != result.cohort_id)
    return rows + comparable_with(result)


@require_safe
@private
@for_user
def compare(request: HttpRequest, user: User) -> HttpResponse:
    def is_own(result: Result) -> bool:
        return _own_results(user).filter(pk=result.pk).exists()

    find = partial(_own_or_public, user)
    return comparison_page(request, find, partial(choices_for, user), is_own)


@require_safe
@private
@for_user
def own_result(request: HttpRequest, user: User, key: str) -> HttpResponse:
    """Redirect to the result's submission, since a private result has no page of its own."""
    result = _own_results(user).filter(pk=key).first()
    if result is None:
        raise Http404("Your teams have no result at this address.")
    return redirect(receipt_links.team_path(result.scored_run.submission))
