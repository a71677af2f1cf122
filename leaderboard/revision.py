"""The board changes one transaction at a time, and every web process can tell at once that it has."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from leaderboard.models import Revision


@contextmanager
def changing_board() -> Iterator[None]:
    """A transaction that holds the revision's row lock. Take it before any other lock."""
    with transaction.atomic():
        token = secrets.token_hex(16)
        if not Revision.objects.filter(pk=1).update(token=token):
            Revision.objects.update_or_create(pk=1, defaults={"token": token})
        yield


def current_revision() -> str:
    # Plain SQL, since building this query through the ORM costs more than serving a cached page.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT token FROM {Revision._meta.db_table}")
        row = cursor.fetchone()
    return row[0] if row else ""
