"""This part of a receipt lets a team publish, compare or take over a run, and answer reports."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import Team
from leaderboard.claims.disputes import ANSWERABLE, LONGEST_STATEMENT
from leaderboard.refusals import not_possible
from leaderboard.runs.other_runs import other_full_runs, tries_once_public
from leaderboard.runs.transitions import Change, needs_review, why_not
from submissions.actions import by_team
from submissions.models import Submission
from submissions.owners import Owner
from submissions.pages.team_comparison import choices_for


def team_context(request: HttpRequest, submission: Submission) -> dict[str, object]:
    run = submission.submitted_run
    teams = list(Team.objects.of(request.user))
    context: dict[str, object] = {
        "teams": teams,
        "team": run.team if run.team in teams else None,
        "reports": list(run.disputes.filter(state__in=ANSWERABLE)),
        "longest_answer": LONGEST_STATEMENT,
    }
    if run.is_private and run.is_accepted:
        tries = other_full_runs(run)
        context["publishing"] = {
            "obstacle": why_not(Change.GO_PUBLIC, run),
            "tries": tries,
            "public_tries": tries_once_public(submission.result) if submission.result else tries,
            "rows": by_team.replaceable(run),
            "is_reviewed_first": needs_review(run),
        }
    if run.team in teams and submission.result and not run.ended_at:
        context["comparable"] = choices_for(cast(User, request.user), submission.result)
        context["compare_url"] = reverse("compare_own")
    return context


def publish(submission: Submission, posted: dict[str, str]) -> None:
    tries = posted.get("tries", "")
    by_team.go_public(submission, posted.get("replaces"), int(tries) if tries.isdecimal() else None)


def move(request: HttpRequest, submission: Submission, team_id: str) -> None:
    team = next((each for each in Team.objects.of(request.user) if str(each.pk) == team_id), None)
    if team is None:
        raise not_possible("Sign in as a member of that team, then open this link again.")
    by_team.move_into_team(submission, Owner(team, member=cast(User, request.user)))
