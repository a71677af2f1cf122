"""This module checks what `ingestion.json` and `tests.json` share: the top level and records."""

from collections import defaultdict
from typing import Any, ClassVar

from validation.dolphinbench.conversation import Conversation, read_conversation
from validation.dolphinbench.layout import RunSource
from validation.dolphinbench.phase import Phase
from validation.dolphinbench.release import text_hash
from validation.dolphinbench.shapes import NUMBER, has_keys, is_amount, wrong
from validation.dolphinbench.tables import TABLES, Tables
from validation.findings import Fault, Findings, Place
from validation.jsonstream import Entry
from validation.text import listing, printable, show

# These are the hashes of the prompts with which Hermes nudges a model that has stalled.
CONTINUATIONS = {
    "ca0efef9eb4164c2834c0c6e113ff24acc81ab8c893a4736bd980c2ca41b165d",
    "b9f63dab3e4018166a1353dc7836ccc99b103cb5a024d2a96450edddb98cc7ed",
    "ebb4495cd05fcc28d52577d51ad44402e349e60a239ef4c0c849fadf802dbf3a",
}
SPARE_ENTRIES = 10_000  # A file may have this many more entries than the release has records.
TABLE_ROWS = 1_000_000
COST = "total_cost_usd"


class Document:
    """A document reads one file. `expected` has the release's records, by persona and id."""

    file: ClassVar[str]
    prefix: ClassVar[str]  # A record's `where` starts with this.
    noun: ClassVar[str]
    head_keys: ClassVar[tuple[str, ...]] = ("settings", COST)
    record_keys: ClassVar[tuple[str, ...]] = ("duration_ms", "messages")

    def __init__(
        self, archive: RunSource, expected: dict[str, dict[str, Any]], findings: Findings
    ) -> None:
        self.archive = archive
        self.expected = expected
        self.total = sum(map(len, expected.values()))  # A finished run has this many records.
        self.findings = findings
        self.place = findings.at(self.file)
        self.phase = Phase()
        self.tables = Tables()
        self.head: dict[str, Any] = {}
        self._list_key = f"{self.noun}s"
        self._id_key = f"{self.noun}_id"
        self._required = ("persona", self._id_key, *self.record_keys)
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._keys: list[str] = []
        self.is_read_to_end = False
        self._allowed = (*self.head_keys, self._list_key, *TABLES)

    def check_record(
        self, place: Place, record: dict[str, Any], conversation: Conversation, expected: Any
    ) -> None:
        """Apply this file's own rules. `expected` is None for a record that the release lacks."""
        raise NotImplementedError

    def read(self) -> None:
        try:
            self._read_entries()
        except Fault as fault:
            self.place.fault(fault)
        else:
            self.is_read_to_end = True
            self._check_whole()
        if unknown := [key for key in self._keys if key not in self._allowed]:
            self.place.problem(
                "unknown_top_level_key",
                f"The file has the top-level keys {listing(unknown)}, which the format does not "
                "know. Leave them out. If another tool compacted the run, "
                "send the full-size ZIP: it is welcome as it is.",
                kind=self.file,
            )

    def _read_entries(self) -> None:
        most_records = self.total + SPARE_ENTRIES
        records = table_rows = 0
        with self.archive.entries(self.file) as entries:
            for entry in entries:
                if entry.key in TABLES and entry.position is not None:
                    table_rows += 1
                    if table_rows > TABLE_ROWS:
                        raise self._too_many(f"{TABLE_ROWS:,} table entries")
                else:
                    records += 1
                    if records > most_records:
                        raise self._too_many(f"{most_records:,} records for this release")
                self._entry(entry)

    def _too_many(self, limit: str) -> Fault:
        message = f"Reading stopped at the limit of {limit}. Export each {self.noun} once."
        return Fault("limit_records", message)

    def _entry(self, entry: Entry) -> None:
        key, position, value, fault = entry
        if key == self._list_key and position is not None:
            self._record(position, value, fault)
            return
        if fault:
            self.place.problem(fault.code, f"In {printable(key, 40)}: {fault.message}")
        if position is None:
            self._keys.append(key[:100])
            self._member(key, value)
        elif key in TABLES:
            self.tables.add_row(self.place, key, position, value)

    def place_of(self, key: str) -> Place:
        return self.findings.at(self.archive.origin(self.file, key))

    def _member(self, key: str, value: Any) -> None:
        if key in self.head_keys:
            self.head[key] = value
        if key == "settings":
            self.tables.set_default(self.place_of(key), value)
        elif key == COST and not is_amount(value):
            wrong(self.place_of(key), key, value, NUMBER)
        elif key in (self._list_key, *TABLES) and type(value) is not list:
            wrong(self.place, key, value, "a list")
        if key in TABLES and self.findings.strict:
            self.place.problem(
                "compact_form",
                f"The file has {key}, of the compact form, which is not official. "
                "Undo it with memboard expand.",
            )

    def _record(self, position: int, record: Any, fault: Fault | None) -> None:
        fields = record if type(record) is dict else {}
        persona = fields.get("persona")
        key = fields.get(self._id_key)
        if type(persona) is str and type(key) in (str, int):
            place = self.findings.at(
                f"{self.prefix}/{printable(persona, 40)}/{printable(str(key), 40)}"
            )
        else:
            place = self.findings.at(f"{self.file}: {self._list_key}[{position}]")
        if fault:
            place.fault(fault)
        whole = has_keys(place, f"The {self.noun}", record, self._required, ("app_calls",))
        expected = self._claim(place, persona, key) if whole or (persona and key) else None
        if not whole:
            return
        if not is_amount(record["duration_ms"]):
            wrong(place, "duration_ms", record["duration_ms"], NUMBER)
        conversation = read_conversation(place, "messages", record["messages"], compact=True)
        self.phase.add(conversation, record["duration_ms"])
        self.tables.add_record(place, conversation)
        self._check_user_turns(place, conversation)
        try:
            self.check_record(place, record, conversation, expected)
        except Fault as fault:
            place.fault(fault)

    def _claim(self, place: Place, persona: Any, key: Any) -> Any:
        if type(persona) is not str or persona not in self.expected:
            wrong(place, "persona", persona, f"one of {listing(self.expected)}", "persona_unknown")
        elif type(key) is not str or key not in self.expected[persona]:
            example = show(next(iter(self.expected[persona]), ""))
            place.problem(
                "record_unknown",
                f"{self._id_key} is {show(key)}; an id of this release is expected, "
                f"as a string like {example}. Check that the run was made on this release.",
                kind=self.file,
            )
        elif key in self._seen[persona]:
            place.problem(
                "record_repeated",
                f"This {self.noun} appears more than once. Keep the one that belongs to the run.",
                kind=self.file,
            )
        else:
            self._seen[persona].add(key)
            return self.expected[persona][key]
        return None

    def _check_user_turns(self, place: Place, conversation: Conversation) -> None:
        if not conversation.users and conversation.sound:
            place.problem(
                "user_turn_missing",
                "No message has the role user; exactly one is expected. Export it.",
            )
        for content in conversation.users[1:]:
            if type(content) is str and text_hash(content) in CONTINUATIONS:
                found = "A later user turn is one of Hermes's own prompts to continue."
                place.departure("continuation_prompt", found, f"Run this {self.noun} again.")
            else:
                place.problem(
                    "user_turn_extra",
                    f"A second user turn reads {show(content)}; the release's message must be "
                    f"the only one. Run this {self.noun} again without it.",
                )

    @property
    def count(self) -> int:
        """Return how many of the release's records the file has."""
        return sum(map(len, self._seen.values()))

    def missing(self) -> list[tuple[str, str]]:
        """Return the persona and id of each of the release's records that the file lacks."""
        return [
            (persona, key)
            for persona, records in self.expected.items()
            for key in records
            if key not in self._seen[persona]
        ]

    def _check_whole(self) -> None:
        """Check the top-level keys and references. `report_gaps` covers an unfinished run."""
        if self.phase.records:
            self._require([key for key in self.head_keys if key != COST], self.place)
        self.tables.check_references()

    def report_gaps(self) -> None:
        if not self.is_read_to_end:
            return
        if not self.phase.records:
            keys = [key for key in (*self.head_keys, self._list_key) if key != COST]
            self._require(keys, self.place_of(self._list_key))
        self._require([COST], self.place_of(COST))
        message = (
            f"This {self.noun} of the release is missing; each is expected once. "
            "Run it, or finish the export."
        )
        for persona, key in self.missing():
            place = self.findings.at(f"{self.prefix}/{persona}/{key}")
            place.problem(f"{self.noun}_missing", message)

    def _require(self, keys: list[str], place: Place) -> None:
        has_keys(place, self.file, dict.fromkeys(key for key in self._keys if key in keys), keys)
