import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from accounts.models import Team, Token, hash_secret

PREFIX = "mbt_"
SHOWN_CHARACTERS = len(PREFIX) + 4
LAST_USE_PRECISION = timedelta(minutes=1)


def issue_token(team: Team, label: str, maker: User | None = None) -> str:
    """Create a token, and return its secret, which is not stored."""
    secret = PREFIX + secrets.token_hex(24)
    Token.objects.create(
        team=team,
        label=label,
        secret_hash=hash_secret(secret),
        start=secret[:SHOWN_CHARACTERS],
        created_by=maker,
    )
    return secret


def team_of_token(secret: str) -> Team | None:
    token = working_token(secret)
    return token.team if token else None


def working_token(secret: str) -> Token | None:
    """Find the token, and record its use at most once a minute, to spare the database."""
    if not secret.startswith(PREFIX):
        return None
    matching = Token.objects.working().filter(secret_hash=hash_secret(secret))
    token = matching.select_related("team").first()
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at >= LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
