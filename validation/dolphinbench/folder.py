"""This module reads the official runner's output folder as if it were a run's two files.

The runner may still be writing there, so nothing is locked or written, and the records are those
that were there at the start.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from validation.benchmark import Progress
from validation.dolphinbench.layout import HINTS, INGESTION, TESTS
from validation.dolphinbench.shapes import is_amount
from validation.findings import Fault, wrong_value
from validation.jsonstream import Entry, MemberReader
from validation.limits import Limits
from validation.text import printable, show

PHASES = {INGESTION: "ingestion", TESTS: "tests"}  # The runner has a folder for each file.
LISTS = {INGESTION: "sessions", TESTS: "tests"}
# A grade's settings have only these keys if the judge was asked nothing.
_UNASKED = {"model", "reasoning_effort"}
_UNDER_WAY = (".inflight", ".returned")
Json = dict[str, Any]


def holds_run(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in PHASES.values())


class RunFolder:
    """This class reads a runner's folder. It skips an unusable file, and tells `on_fault` why."""

    def __init__(
        self, folder: Path, limits: Limits, progress: Progress, on_fault: Callable[[Fault], None]
    ) -> None:
        self._folder = folder
        self._members = MemberReader(limits, HINTS)
        self._progress = progress
        self._on_fault = on_fault
        tests = self._list(TESTS)
        self.ungraded = [path for path in tests if not self.grade_of(path).is_file()]
        self._records = {
            INGESTION: self._list(INGESTION),
            TESTS: [path for path in tests if path not in self.ungraded],
        }
        self._origins: dict[tuple[str, str], Path] = {}
        self._done = 0

    def grade_of(self, test: Path) -> Path:
        return self._folder / "grades" / test.parent.name / test.name

    def cost_of(self, name: str) -> Path:
        return self._folder / "costs" / f"{PHASES[name]}.json"

    def name_of(self, path: Path) -> str:
        return printable(path.relative_to(self._folder).as_posix())

    def origin(self, name: str, key: str) -> str:
        """Return the name of the file that a top-level member comes from."""
        if key == "total_cost_usd":
            return self.name_of(self.cost_of(name))
        return self.name_of(self._origins.get((name, key), self._folder / PHASES[name]))

    @contextmanager
    def entries(self, name: str, with_progress: bool = True) -> Iterator[Iterator[Entry]]:
        yield self._entries(name, with_progress)

    def _list(self, name: str) -> list[Path]:
        """Return a phase's files in release order, which is the order of their numbers."""
        paths = (self._folder / PHASES[name]).glob("*/*.json")
        records = [path for path in paths if not path.name.startswith(".")]
        return sorted(records, key=lambda path: (path.parent.name, len(path.name), path.name))

    def _entries(self, name: str, with_progress: bool) -> Iterator[Entry]:
        if name == TESTS and (judge_settings := self._judge_settings()) is not None:
            yield Entry("judge_settings", None, judge_settings)
        settings = None
        position = 0
        for path in self._records[name]:
            if with_progress:
                self._done += 1
                self._progress(self._done / sum(map(len, self._records.values())))
            if not (saved := self._saved(name, path)):
                continue
            if settings is None:
                settings = saved["settings"]
                self._origins[name, "settings"] = path
                yield Entry("settings", None, settings)
                yield Entry(LISTS[name], None, [])
            row = saved["row"]
            if saved["settings"] != settings:
                row = _with_settings(row, saved["settings"])
            yield Entry(LISTS[name], position, row)
            position += 1
        if settings is None:
            yield Entry(LISTS[name], None, [])
        yield from self._cost(name)

    def _saved(self, name: str, path: Path) -> Json | None:
        saved = self._read(path, {"settings": dict, "row": dict})
        if saved is None or name == INGESTION:
            return saved
        grade = self._read(self.grade_of(path), {"checks": list})
        return grade and {**saved, "row": {**saved["row"], "grading": grade["checks"]}}

    def _judge_settings(self) -> Json | None:
        chosen = None
        for path in map(self.grade_of, self._records[TESTS]):
            if not (grade := self._read(path, {"settings": dict})):
                continue
            settings = grade["settings"]
            if chosen is None or (chosen.keys() <= _UNASKED and not settings.keys() <= _UNASKED):
                chosen = settings
                self._origins[TESTS, "judge_settings"] = path
            elif settings != chosen and (chosen.keys() <= _UNASKED or settings.keys() - _UNASKED):
                first = self.origin(TESTS, "judge_settings")
                message = f"The judge's settings differ from those in {first}. Grade it again."
                self._on_fault(Fault("judge_settings_differ", message, self.name_of(path)))
        return chosen

    def _cost(self, name: str) -> Iterator[Entry]:
        path = self.cost_of(name)
        if path.is_file() and (saved := self._read(path, {"total_cost_usd": object})):
            cost = saved["total_cost_usd"]
            if not is_amount(cost):
                message = f"total_cost_usd is {show(cost)}; a number from 0 is expected."
                self._on_fault(Fault("wrong_type", f"{message} Correct it.", self.name_of(path)))
            yield Entry("total_cost_usd", None, cost)

    def _read(self, path: Path, wanted: dict[str, type]) -> Json | None:
        try:
            with path.open("rb") as file:
                members = self._members.read(file, wanted)
            for key, kind in wanted.items():
                _check_member(members, key, kind)
        except Fault as fault:
            if fault.code != "json_cut_off" or not _is_under_way(path):
                self._on_fault(Fault(fault.code, fault.message, self.name_of(path)))
            return None
        return members


def _check_member(members: Json, key: str, kind: type) -> None:
    advice = "Run it again, or restore the file."
    if key not in members:
        raise Fault("missing_key", f"The file lacks {key}, which the runner writes. {advice}")
    if not isinstance(members[key], kind):
        expected = "an object" if kind is dict else "a list"
        raise wrong_value(key, members[key], expected, advice)


def _is_under_way(path: Path) -> bool:
    markers = (f"{name}{ending}" for name in (path.name, path.stem) for ending in _UNDER_WAY)
    return any(path.with_name(marker).exists() for marker in markers)


def _with_settings(row: Json, settings: Json) -> Json:
    """Return the record with these settings on each response that has none of its own."""

    def own(message: Any) -> Any:
        if type(message) is dict and message.get("role") == "assistant":
            return {**message, "settings": message.get("settings", settings)}
        return message

    if type(row.get("messages")) is not list:
        return row
    return {**row, "messages": list(map(own, row["messages"]))}
