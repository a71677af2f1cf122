"""Loading a recorded installation as if it had been stopped a moment ago."""

import gzip
import json
import re
import sqlite3
import tempfile
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg

from tests.support.services import postgres

FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_2 = Path(__file__).with_name("format_2")
COMMITS = {FORMAT_1: "8eebb91", FORMAT_2: "44247ce"}
LONGEST_DEADLINE = timedelta(days=7)  # an invitation's
DATABASES = ("sqlite", "postgresql")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d")


def utc_now():
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


@contextmanager
def empty_database(kind):
    """Gives the variables that select it."""
    if kind == "sqlite":
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="memboard-postgres-") as folder:
        server, address = postgres(Path(folder))
        try:
            server.start().wait_ready()
            yield {"DATABASE_URL": f"{address}/postgres"}
        finally:
            server.stop()


class Dump:
    """Its times are moved up to now: otherwise the sweep would expire more of it as it aged."""

    def __init__(self, recorded_format, kind):
        self.kind = kind
        self._folder = recorded_format / kind
        period = json.loads((self._folder / "period.json").read_text())
        self._began = datetime.fromisoformat(period["began"])
        self._ended = datetime.fromisoformat(period["ended"])
        self._age = utc_now() - self._ended
        self.record = json.loads(self._read("record.json.gz"))

    def _read(self, name):
        text = gzip.decompress((self._folder / name).read_bytes()).decode()
        return TIMESTAMP.sub(self._move, text)

    def _move(self, match):
        time = datetime.fromisoformat(match[0])
        if not self._began <= time <= self._ended + LONGEST_DEADLINE:
            return match[0]
        return (time + self._age).isoformat(match[1])

    def load_into(self, stack):
        data = Path(stack.env["MEMBOARD_DATA_DIR"])
        with zipfile.ZipFile(self._folder / "store.zip") as store:
            store.extractall(data / "store")
        script = self._read("database.sql.gz")
        if self.kind == "sqlite":
            with closing(sqlite3.connect(data / "memboard.sqlite3")) as database:
                database.executescript(script)
        else:
            with psycopg.connect(stack.env["DATABASE_URL"]) as database:
                database.execute(script)

    def archive(self, name):
        key = self.record["receipts"][name]["id"]
        with zipfile.ZipFile(self._folder / "store.zip") as store:
            return store.read(f"archives/{key}")
