"""Connect to the portal that a command names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from memboard.exits import CommandError
from memboard.progress import tell
from submissions.client.portal import Portal, Refused, Unreachable
from validation.limits import amount_from_environment
from validation.text import printable

NO_TOKEN = "Set MEMBOARD_TOKEN to your team's token. The team's page on the site makes one."


def team_token() -> str:
    """Return the token in MEMBOARD_TOKEN, which is empty for a submitter without a team."""
    token = os.environ.get("MEMBOARD_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise CommandError("MEMBOARD_TOKEN holds spaces or other marks that no token has.")
    return token


@contextmanager
def connected(server: str, if_unreachable: str = "") -> Iterator[Portal]:
    """Yield a portal client, and raise `CommandError` if it is refused or gets no answer."""
    patience = amount_from_environment("MEMBOARD_PATIENCE_SECONDS", 900)
    portal = Portal(_with_scheme(server), patience, tell)
    try:
        with portal.http:
            yield portal
    except Refused as refusal:
        raise CommandError(printable(str(refusal), 2000)) from None
    except Unreachable as error:
        raise CommandError(f"{error} {if_unreachable}".strip()) from None


def _with_scheme(server: str) -> str:
    if "://" in server:
        return server
    is_loopback = re.match(r"localhost\b|127\.|\[::1]", server)
    return f"http://{server}" if is_loopback else f"https://{server}"
