"""“My runs” lists the runs of a member's team, and those whose receipts the browser holds."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.models import Team
from accounts.pages.access import for_user, private
from leaderboard.claims.disputes import ANSWERABLE
from leaderboard.models import Dispute
from submissions.form.fields import AddressForm
from submissions.models import State
from submissions.pages.score_chart import histories
from submissions.status import status_in_a_word, status_of
from submissions.team_runs import runs_of

RUNS_PER_PAGE = 50


@require_safe
@private
@for_user
def our_runs(request: HttpRequest, user: User) -> HttpResponse:
    if not Team.objects.of(user).exists():
        return redirect("teams")
    return my_runs_page(request, AddressForm())


def my_runs_page(request: HttpRequest, form: AddressForm) -> HttpResponse:
    """Render the page, which has two addresses. The one under `/runs/` asks for a sign-in."""
    context = {"form": form, "sends_mail": settings.SENDS_MAIL, **_team_runs(request)}
    return render(request, "submissions/my_runs.html", context)


def _team_runs(request: HttpRequest) -> dict[str, object]:
    teams = list(Team.objects.of(request.user))
    if not teams:
        return {}
    team = next((each for each in teams if str(each.pk) == request.GET.get("team")), teams[0])
    reports = Dispute.objects.filter(run__team=team, state__in=ANSWERABLE)
    page = Paginator(runs_of([team]), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    rejected = [submission for submission in page if submission.status == State.REJECTED]
    return {
        "teams": teams,
        "team": team,
        "page": page,
        "words": {each.pk: status_in_a_word(each) for each in page},
        "undecided": {each.pk for each in rejected if status_of(each).needs_choice},
        "histories": histories(team),
        "reported": set(reports.values_list("run", flat=True)),
    }
