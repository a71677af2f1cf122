from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.models import Team
from accounts.pages.access import for_user, private
from leaderboard.claims import name_claims
from leaderboard.models import NameClaim
from leaderboard.refusals import Refusal
from submissions.form.fields import Text, require_a_name, require_plain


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
            name_claims.claim(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error("memory", refusal.message)
        else:
            messages.success(request, "Your claim waits for a maintainer.")
            return redirect("names")
    claims = NameClaim.objects.filter(team__in=teams).select_related("team")
    return render(request, "submissions/names.html", {"form": form, "claims": claims})
