"""This module collects problems and notes, so that repeats make one entry and hide no others."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from validation.limits import Limits
from validation.report import Ask, Choice, Option, Problem, Report
from validation.text import printable, show

EXAMPLES = 5
KINDS_PER_CODE = 10
MOST_FAULTS = 300_000  # This allows twenty in every record of a real run.
MOST_OPTIONS = 50
LONGEST_OPTION = 200
SAMPLES = 3


class Fault(Exception):
    """A fault in the upload ends the reading of a value, a record or the file."""

    def __init__(self, code: str, message: str, where: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.where = where


def wrong_value(
    name: str, value: object, expected: str, advice: str = "Correct it.", code: str = "wrong_type"
) -> Fault:
    return Fault(code, f"{name} is {show(value)}; {expected} is expected. {advice}")


def too_many(limit: str) -> Fault:
    return Fault("limit_records", f"The file is past the limit of {limit}. Send one run.")


def too_wide(limit: str, subject: str = "The file") -> Fault:
    message = f"{subject} is past the limit of {limit}. Keep those that are needed."
    return Fault("limit_columns", message)


class Unclear(Fault):
    """The submitter can settle this fault by picking one of `options`, which have sample values."""

    def __init__(
        self, code: str, message: str, ask: Ask, options: Mapping[str, Iterable[str]]
    ) -> None:
        super().__init__(code, message)
        self.choice = choice_of(ask, options)


def choice_of(ask: Ask, options: Mapping[str, Iterable[str]]) -> Choice:
    """Return a choice, leaving out any option that could not be stored and sent back as it is."""
    usable = (value for value in options if printable(value, LONGEST_OPTION) == value)
    kept: list[Option] = []
    for value in islice(usable, MOST_OPTIONS):
        samples = [printable(sample, 100) for sample in islice(options[value], SAMPLES)]
        kept.append({"value": value, "samples": samples})
    return {"ask": ask, "options": kept}


class Overwhelmed(Exception):
    """So many faults were found that reading on would only take time. The findings say so."""


class Tally:
    """A tally has an entry for each code and kind, which counts the places where it was seen."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str | None], Problem] = {}
        self._latest: dict[tuple[str, str | None], str] = {}
        self._kinds: Counter[str] = Counter()
        self.added = 0

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, code: str, where: str, message: str, kind: str = "") -> None:
        self.added += 1
        key: tuple[str, str | None] = (code, kind)
        if key not in self._entries and self._kinds[code] >= KINDS_PER_CODE:
            key = (code, None)
            message += " Faults of this code that are not listed above count here too."
        entry = self._entries.get(key)
        if entry is None:
            self._entries[key] = Problem(code, where, message, examples=[where])
            self._kinds[code] += 1
        elif self._latest[key] != where:
            entry.count += 1
            if len(entry.examples) < EXAMPLES and where not in entry.examples:
                entry.examples.append(where)
        self._latest[key] = where

    def entries(self, most: int) -> list[Problem]:
        """Return the entries as found. Past `most`, every code keeps one before any keeps two."""
        entries = list(self._entries.values())
        if len(entries) <= most:
            return entries
        seen: Counter[str] = Counter()
        turns = []
        for position, entry in enumerate(entries):
            turns.append((seen[entry.code], position))
            seen[entry.code] += 1
        order = [position for _, position in sorted(turns)]
        rest = [entries[position] for position in order[most:]]
        count = sum(entry.count for entry in rest)
        message = (
            f"{count:,} more were found, past the limit of {most} entries. "
            "Fix those above and check again."
        )
        kept = [entries[position] for position in sorted(order[:most])]
        return [*kept, Problem("more_problems", rest[0].where, message, count)]


class Findings:
    def __init__(self, limits: Limits, strict: bool = False, quotes_release: bool = True) -> None:
        self.limits = limits
        self.strict = strict
        self.quotes_release = quotes_release
        self.problems = Tally()
        self.notes = Tally()
        self.faults = 0
        self.choices: list[Choice] = []

    def at(self, where: str) -> "Place":
        return Place(self, where)

    def report(self) -> Report:
        return Report(
            self.problems.entries(self.limits.problems),
            self.notes.entries(self.limits.problems),
            choices=self.choices,
        )


@dataclass(slots=True)
class Place:
    """A place adds problems and notes to the findings, on behalf of one record or file."""

    findings: Findings
    where: str

    def problem(self, code: str, message: str, kind: str = "") -> None:
        self.findings.problems.add(code, self.where, message, kind)
        self.findings.faults += 1
        if self.findings.faults == MOST_FAULTS:
            message = (
                f"Reading stopped here, at the limit of {MOST_FAULTS:,} faults. "
                "Fix those above and check again."
            )
            self.findings.problems.add("limit_faults", self.where, message)
            raise Overwhelmed

    def fault(self, fault: Fault) -> None:
        self.findings.problems.add(fault.code, fault.where or self.where, fault.message)
        if isinstance(fault, Unclear) and fault.choice["options"]:
            self.findings.choices.append(fault.choice)

    def note(self, code: str, message: str, kind: str = "") -> None:
        self.findings.notes.add(code, self.where, message, kind)

    def departure(self, code: str, found: str, cure: str) -> None:
        """Report a harmless departure from the official format: as a note, unless `strict`."""
        if self.findings.strict:
            self.problem(code, f"{found} The official format does not allow that. {cure}")
        else:
            self.note(code, f"{found} That is accepted here, though not by the official validator.")
