"""The board changes one transaction at a time, and every web process can tell at once that it has.

Both rest on one row: its lock orders the changes, and its token names the cached pages.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection, transaction
from django.db.models import F

from leaderboard.models import Revision

_is_held = ContextVar("board_lock_is_held", default=False)


@contextmanager
def board_locked() -> Iterator[None]:
    """Run the block in a transaction that holds the board's lock. Take it before other locks."""
    with transaction.atomic():
        if not Revision.objects.filter(pk=1).update(token=F("token")):
            Revision.objects.update_or_create(pk=1)
        earlier = _is_held.set(True)
        try:
            yield
        finally:
            _is_held.reset(earlier)


@contextmanager
def changing_board() -> Iterator[None]:
    """Take the board's lock and expire the cached pages, for a change that the public sees."""
    with board_locked():
        expire_pages()
        yield


def require_board_lock() -> None:
    if not _is_held.get():
        raise RuntimeError("This changes the board, so call it inside `with board_locked():`.")


def expire_pages() -> None:
    """Expire every process's cached pages, from the moment that the transaction commits."""
    require_board_lock()
    Revision.objects.filter(pk=1).update(token=secrets.token_hex(16))


def current_revision() -> str:
    # Plain SQL, since building this query through the ORM costs more than serving a cached page.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT token FROM {Revision._meta.db_table}")
        row = cursor.fetchone()
    return row[0] if row else ""
