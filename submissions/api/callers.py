"""The API's caller is a receipt's holder, a team's token, or a member in a browser."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer
from ninja.utils import check_csrf

from accounts.models import Team
from accounts.tokens import PREFIX, working_token
from leaderboard.refusals import Refusal
from submissions import receipt_links
from submissions.models import Submission
from submissions.owners import Owner


class ReceiptToken(HttpBearer):
    """The bearer token is a receipt's secret, or a token of the team that owns the run."""

    def authenticate(self, request: HttpRequest, token: str) -> str:
        return token


def _bearer(request: HttpRequest) -> str:
    return ReceiptToken()(request) or ""


def own_submission(request: HttpRequest, key: str) -> Submission:
    token = _bearer(request)
    if submission := receipt_links.held_by(key, token):
        return submission
    token_owner(request)  # A revoked team token gets its own refusal.
    return receipt_links.held_or_404(key, token)


def token_owner(request: HttpRequest) -> Owner | None:
    """Return the team whose token was sent, or None. A bad token is refused, never ignored."""
    secret = _bearer(request)
    if not secret.startswith(PREFIX):
        return None
    token = working_token(secret)
    if token is None:
        raise Refusal(401, "token_invalid", "This team token is unknown here, or was revoked.")
    return Owner(token.team, token=token)


def calling_team(request: HttpRequest) -> Team:
    if owner := token_owner(request):
        return owner.team
    raise Refusal(401, "token_invalid", f"This needs a team's token, which starts with {PREFIX}.")


def uploading_owner(request: HttpRequest, team_id: int | None, is_private: bool) -> Owner | None:
    owner = token_owner(request) if team_id is None else _member(request, team_id)
    if is_private and owner is None:
        raise Refusal(401, "token_missing", "A private run needs a team's token.")
    return owner


def _member(request: HttpRequest, team_id: int) -> Owner:
    team = Team.objects.of(request.user).filter(pk=team_id).first()
    if team is None or check_csrf(request):
        message = "You are not signed in as a member of that team. Sign in, and reload this page."
        raise Refusal(403, "not_a_member", message)
    return Owner(team, member=cast(User, request.user))
