"""Bring an installation up to date. Every step may be repeated, by several processes at once."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections

from leaderboard.board_lock import board_locked
from leaderboard.imports.shipped import load_reference
from leaderboard.imports.twins import find_twins
from leaderboard.questions.indexing import recompile_outdated
from leaderboard.releases.installing import install_demo
from leaderboard.releases.retrieval import open_retrieval_boards
from leaderboard.runs.provenance import mark_all_runs
from leaderboard.runs.saving import regroup
from submissions.judging.registration import register_judges, unused_prompt_files
from submissions.uploads.stores import part_store
from validation.registry import BENCHMARKS

SETUP_LOCK = 0x6D656D02
log = logging.getLogger(__name__)


@contextmanager
def _alone() -> Iterator[None]:
    with (settings.DATA_DIR / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder:
            if holder.vendor == "postgresql":
                # The lock is a transaction's, since a pooler would keep a session's lock too long.
                holder.set_autocommit(False)
                with holder.cursor() as cursor:
                    cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [SETUP_LOCK])
            yield


def prepare_database() -> None:
    with _alone():
        call_command("migrate", verbosity=0, interactive=False)
        for benchmark in BENCHMARKS.values():
            load_reference(benchmark)
            if settings.OFFER_DEMO:
                install_demo(benchmark)


def prepare() -> None:
    prepare_database()
    recompile_outdated()
    open_retrieval_boards()
    register_judges()
    for name in unused_prompt_files():
        log.warning("MEMBOARD_JUDGE_PROMPTS: %s is named after no judged benchmark.", name)
    with board_locked():
        regroup()  # a new version may assign cohorts differently
        mark_all_runs()  # It may also find a granted name in more runs' names.
    for twins in find_twins():
        log.warning(
            "%s is listed %d times under %s (%s). Remove the repeats in the admin's Results.",
            twins[0],
            len(twins),
            twins[0].cohort,
            ", ".join(twin.pk for twin in twins),
        )
    for warning in part_store().prepare():
        log.warning(warning)
