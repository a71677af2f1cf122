from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.models import Team
from accounts.pages.access import for_user, private
from leaderboard.claims.disputes import ANSWERABLE
from leaderboard.models import Dispute
from submissions.models import State
from submissions.pages.score_chart import histories
from submissions.status import status_of
from submissions.team_runs import runs_of

RUNS_PER_PAGE = 50


@require_safe
@private
@for_user
def our_runs(request: HttpRequest, user: User) -> HttpResponse:
    teams = list(Team.objects.of(user))
    if not teams:
        return redirect("teams")
    team = next((each for each in teams if str(each.pk) == request.GET.get("team")), teams[0])
    reports = Dispute.objects.filter(run__team=team, state__in=ANSWERABLE)
    page = Paginator(runs_of([team]), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    rejected = [submission for submission in page if submission.status == State.REJECTED]
    context = {
        "teams": teams,
        "team": team,
        "page": page,
        "undecided": {each.pk for each in rejected if status_of(each).needs_choice},
        "histories": histories(team),
        "reported": set(reports.values_list("run", flat=True)),
    }
    return render(request, "submissions/our_runs.html", context)
