"""Shortcuts to database contents that many tests need and that are slow to make."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager

from django.apps import apps
from django.db import connection, transaction
from django.db.backends.signals import connection_created

from tests.support.services import ROOT


def _migrated_file():
    """The file's name changes whenever a migration or a locked dependency does."""
    sources = [*sorted(ROOT.glob("*/migrations/*.py")), ROOT / "requirements/run.txt"]
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.name.encode() + source.read_bytes())
    return ROOT / f".scratch/migrated/{digest.hexdigest()[:16]}.sqlite3"


@contextmanager
def migrated_once():
    """Starts the SQLite test database that the block creates as a copy of the last one.

    Django still runs `migrate` on the copy, and finds nothing left to do.
    """
    file = _migrated_file()

    def copy_into(connection, **kwargs):
        if connection.is_in_memory_db():
            with closing(sqlite3.connect(file)) as saved:
                saved.backup(connection.connection)

    if connection.vendor != "sqlite":
        yield
    elif file.exists():
        connection_created.connect(copy_into)
        try:
            yield
        finally:
            connection_created.disconnect(copy_into)
    else:
        yield
        _save_database(file)


def copy_migrated(data_folder):
    """Gives a site that runs in another process the empty tables, which take seconds to make."""
    if _migrated_file().exists():  # It does not if the tests run on PostgreSQL.
        data_folder.mkdir()
        shutil.copyfile(_migrated_file(), data_folder / "memboard.sqlite3")


def _save_database(file):
    """Another worker may be saving too, so the file gets its name only when it is whole."""
    if not connection.is_in_memory_db():
        return  # No test of this run asked Django for a database.
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect(unfinished)) as saved:
        connection.connection.backup(saved)
    unfinished.replace(file)


class PreparedRows:
    """Calls a function that fills the leaderboard's tables once, and copies its rows after that.

    The copy is used only if the tables are as an earlier call found them. The function must change
    nothing but those tables, and must do the same every time.
    """

    def __init__(self, fill):
        self._fill = fill
        self._calls = []  # Each is a pair: the tables before the call, and after it.

    def load(self):
        found = _read_tables()
        for before, after in self._calls:
            if before == found:
                _replace_tables({name: rows for name, rows in after.items() if rows != found[name]})
                return
        self._fill()
        self._calls.append((found, _read_tables()))


def _read_tables():
    """Gives each table's rows, but not the revision, which must never come round again."""
    models = apps.get_app_config("leaderboard").get_models(include_auto_created=True)
    names = {model._meta.db_table for model in models} - {"leaderboard_revision"}
    tables = {}
    with connection.cursor() as cursor:
        for name in names:
            cursor.execute(f"SELECT * FROM {name}")
            tables[name] = cursor.fetchall()
    return tables


def _replace_tables(tables):
    with transaction.atomic(), connection.cursor() as cursor:
        for name, rows in tables.items():
            cursor.execute(f"DELETE FROM {name}")
            if rows:
                blanks = ", ".join(["%s"] * len(rows[0]))
                cursor.executemany(f"INSERT INTO {name} VALUES ({blanks})", rows)
