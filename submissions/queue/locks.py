"""These locks guard decisions that count rows, which a lock on one row cannot cover."""

from django.db import connection

QUOTA_LOCK = 0x6D656D01
CLAIM_LOCK = 0x6D656D03
JUDGE_BUDGET_LOCK = 0x6D656D10


def lock_until_commit(lock: int) -> None:
    """Take the lock on PostgreSQL. On SQLite, every transaction holds the write lock anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [lock])
