"""Have PostgreSQL end a transaction whose process has frozen, so that its locks are released.

The limit is set in each transaction. PgBouncer refuses it as a start-up option, and would hand a
session's setting to other clients.
"""

from collections.abc import Callable
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

IDLE_LIMIT = "SET LOCAL idle_in_transaction_session_timeout = '20s'"


def limit_idle_transactions(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    """Add the limit to a connection, once: `connection_created` also fires on a reconnection."""
    if connection.vendor == "postgresql" and _with_limit not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _with_limit)


def _with_limit(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    database = context["connection"]
    if database.in_atomic_block and database.connection.info.transaction_status.name == "IDLE":
        with database.wrap_database_errors:
            database.connection.execute(IDLE_LIMIT)
    return execute(sql, params, many, context)
