"""This module reads the records of the official runs, in a checkout's `results/` folder.

They are not submissions, and cannot be replayed: each verdict is taken as it was recorded.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from validation.benchmark import OfficialRun, OfficialRuns
from validation.dolphinbench.grading import CALLS_SHOWN, NO_CALL
from validation.dolphinbench.release import REQUEST_SHOWN
from validation.dolphinbench.shapes import is_amount
from validation.limits import MIB
from validation.report import ItemOutcome, Line
from validation.text import printable, show, size

CHECK_FAILED = "A check failed"
CONFIGURATION = "configuration.json"
MOST_BYTES = 64 * MIB
CHECKS_SHOWN = 100
# The release's own commit is not known to have the folder.
_COMMIT = "d1d378fbf53090f852d366c86ee930ce4579009d"
_PERSONAS = ("morgan", "alex", "riley")
_MEMORIES = {
    "hermes/gpt-5.6-luna": ("builtin", "mem0", "honcho", "hindsight", "supermemory"),
    "hermes/minimax-m3": ("builtin", "mem0", "honcho", "hindsight", "supermemory"),
    "claude-code/claude-sonnet-5": ("builtin", "mem0", "honcho"),
}

Json = dict[str, Any]


class _Unreadable(Exception):
    """A run's files cannot be used, and the message says why."""


def read_runs(path: Path) -> Iterator[OfficialRun]:
    """Yield the official runs in a checkout. `path` is the checkout or its manifest."""
    checkout = path if path.is_dir() else path.parent
    for configuration in sorted(checkout.glob(f"results/*/*/*/{CONFIGURATION}")):
        folder = configuration.parent
        name = printable(folder.relative_to(checkout).as_posix())
        try:
            yield _run(folder, name)
        except _Unreadable as error:
            yield OfficialRun(name, fault=str(error))


def _run(folder: Path, name: str) -> OfficialRun:
    configuration = _load(folder, CONFIGURATION)
    conditions = {key: _name_in(configuration, key) for key in ("harness", "model")}
    runtime = configuration.get("runtime")
    if isinstance(runtime, dict) and isinstance(runtime.get("reasoning_effort"), str):
        conditions["effort"] = printable(runtime["reasoning_effort"])
    outcomes = []
    for file in sorted(folder.glob("*/tests.json")):
        outcomes += _outcomes(folder, file.parent.name)
    return OfficialRun(name, _name_in(configuration, "memory"), conditions, outcomes)


def _load(folder: Path, name: str) -> Json:
    try:
        if (folder / name).stat().st_size > MOST_BYTES:
            raise _Unreadable(f"{printable(name)} is past the limit of {size(MOST_BYTES)}.")
        document = json.loads((folder / name).read_bytes())
    except OSError as error:
        raise _Unreadable(f"Cannot read {printable(name)}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise _Unreadable(f"{printable(name)} is not a JSON object.")
    return document


def _name_in(configuration: Json, key: str) -> str:
    if not isinstance(configuration.get(key), str):
        raise _Unreadable(f"{CONFIGURATION} names no {key}.")
    return printable(configuration[key])


def _outcomes(folder: Path, persona: str) -> list[ItemOutcome]:
    name = f"{persona}/tests.json"
    tests = _load(folder, name).get("tests")
    if not isinstance(tests, list):
        raise _Unreadable(f"{printable(name)} has no list of tests.")
    for number, test in enumerate(tests, 1):
        if not (isinstance(test, dict) and "id" in test and isinstance(test.get("passed"), bool)):
            raise _Unreadable(f"Test {number} of {printable(name)} lacks its id or its verdict.")
    return [_outcome(printable(persona.lower()), test) for test in tests]


def _outcome(persona: str, test: Json) -> ItemOutcome:
    key = printable(f"{persona}/{str(test['id']).zfill(3)}")
    if test["passed"]:
        return ItemOutcome(key, persona, 1.0, "", _lines(test))
    # A test in which the agent made no call has no tool_calls key.
    failure = CHECK_FAILED if test.get("tool_calls") else NO_CALL
    return ItemOutcome(key, persona, 0.0, failure, _lines(test))


def _lines(test: Json) -> list[Line]:
    """Return evidence from whatever the test's record has, since only its verdict is required."""
    lines = _line("Request", test.get("request"), REQUEST_SHOWN)
    lines += _call_lines(_objects(test.get("tool_calls")))
    lines += _line("Answer", test.get("answer"), 1000)
    grading = test.get("grading")
    checks = _objects(grading.get("checks")) if isinstance(grading, dict) else []
    for check in checks[:CHECKS_SHOWN]:
        passed = check["passed"] if isinstance(check.get("passed"), bool) else None
        lines.append(Line("Check", _text(check.get("requirement", ""), 1500), passed))
        lines += _line("Found", check.get("observed"), 1000)
        lines += _line("Reason", check.get("reason"), 1000)
    if is_amount(test.get("cost_usd")):
        lines.append(Line("Cost", f"${test['cost_usd']:,.4f}"))
    if is_amount(test.get("latency_seconds")):
        lines.append(Line("Latency", f"{test['latency_seconds']:,.1f} s"))
    return lines


def _call_lines(calls: list[Json]) -> list[Line]:
    lines = [
        Line("Call", f"{_text(call.get('tool', ''), 80)} {_text(call.get('input', {}), 2000)}")
        for call in calls[:CALLS_SHOWN]
    ]
    if len(calls) > CALLS_SHOWN:
        lines.append(Line("Call", f"{len(calls) - CALLS_SHOWN:,} more are in the run's records."))
    return lines


def _objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _line(label: str, value: Any, limit: int) -> list[Line]:
    return [] if value is None or value == "" else [Line(label, _text(value, limit))]


def _text(value: Any, limit: int) -> str:
    return printable(value.strip(), limit) if isinstance(value, str) else show(value, limit)


def _files_of(run: str) -> tuple[str, ...]:
    names = [CONFIGURATION, *(f"{persona}/tests.json" for persona in _PERSONAS)]
    return tuple(f"results/{run}/{name}" for name in names)


OFFICIAL_RUNS = OfficialRuns(
    read=read_runs,
    source="The results/ folder of mem0ai/dolphinbench",
    address=f"https://raw.githubusercontent.com/mem0ai/dolphinbench/{_COMMIT}",
    commit=_COMMIT,
    files=tuple(
        _files_of(f"{agent}/{memory}") for agent in _MEMORIES for memory in _MEMORIES[agent]
    ),
    most_bytes=MOST_BYTES,
)
