"""“Our runs”, comparing them, and claiming a name. Only a team's members get these pages."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.models import Team
from accounts.pages.access import for_user, private
from leaderboard.claims import names
from leaderboard.claims.disputes import ANSWERABLE
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Dispute, NameClaim, Result
from leaderboard.models.result import ResultQuerySet
from leaderboard.pages.access import public_result
from leaderboard.pages.compare import MOST_CHOICES, comparable_with, comparison_page
from leaderboard.refusals import Refusal
from leaderboard.runs.transitions import OWNERS
from submissions.form.fields import Text, require_a_name, require_plain
from submissions.models import State
from submissions.receipts import links
from submissions.receipts.status import status_of
from submissions.teams.history import histories
from submissions.teams.listing import runs_of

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


def _own_results(user: User) -> ResultQuerySet:
    own = Result.objects.filter(scored_run__team__in=Team.objects.of(user))
    return own.filter(scored_run__visibility__in=OWNERS).for_display()


def _own_or_public(user: User, key: str) -> Result:
    own = _own_results(user).filter(pk=key).first() if key.isalnum() else None
    return own or public_result(key)


def choices_for(user: User, result: Result) -> list[Row]:
    """The team's results on the same board that no board lists, then the public ones."""
    own = _own_results(user).on_board(result.release.board_id).filter(is_listed=False)
    newest = own.exclude(pk=result.pk).order_by("cohort", "-created_at")[:MOST_CHOICES]
    rows = rows_for(result.release.spec, list(newest))
    rows.sort(key=lambda row: row.result.cohort_id != result.cohort_id)
    return rows + comparable_with(result)


@require_safe
@private
@for_user
def compare(request: HttpRequest, user: User) -> HttpResponse:
    return comparison_page(request, partial(_own_or_public, user), partial(choices_for, user))


@require_safe
@private
@for_user
def own_result(request: HttpRequest, user: User, key: str) -> HttpResponse:
    """A private result has no page but its submission's."""
    result = _own_results(user).filter(pk=key).first()
    if result is None:
        raise Http404("Your teams have no result at this address.")
    return redirect(links.team_path(result.scored_run.submission))


class ClaimForm(forms.Form):
    team = forms.ModelChoiceField(Team.objects.none(), empty_label=None)
    memory = Text(label="Memory system", max_length=120, validators=[require_plain, require_a_name])
    evidence = Text(
        label="How a maintainer can tell that you make it",
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
        validators=[require_plain],
        help_text="Such as a link to a page of its site or repository that names your account.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@private
@for_user
def claim_names(request: HttpRequest, user: User) -> HttpResponse:
    teams = Team.objects.of(user)
    if not teams:
        return redirect("teams")
    form = ClaimForm(request.POST or None)
    form.fields["team"].queryset = teams  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            names.claim(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error("memory", refusal.message)
        else:
            messages.success(request, "Your claim waits for a maintainer.")
            return redirect("names")
    claims = NameClaim.objects.filter(team__in=teams).select_related("team")
    return render(request, "submissions/names.html", {"form": form, "claims": claims})
