"""This module pools listings with the same fields into sheets, to see all of a field's values."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from validation.files.tables import column_key
from validation.findings import SAMPLES, Unclear, too_many, too_wide
from validation.limits import Limits
from validation.questionsets.content.catalogue import Candidates
from validation.questionsets.content.flattening import Flattener
from validation.questionsets.content.rows import Listing, Spot, spread
from validation.questionsets.values import Row
from validation.report import Role
from validation.text import listing, show

MOST_SHEETS = 200
_WIDEST_SHEETS = 5  # All the sheets together may have the columns of this many full ones.
RAREST = 20  # A field is not a column if fewer than one row in this many has it.


@dataclass(slots=True)
class Entry:
    """An entry is a flattened row, with the questions that it could be about."""

    position: int  # This is the row's position in its listing.
    row: Row
    candidates: Candidates = ()
    mismatch: str = ""  # See `wordings.Match`.


@dataclass
class Block:
    spot: Spot
    entries: list[Entry]
    others: list[tuple[int, Any]]  # These elements are not objects. Each has its position.


@dataclass
class Sheet:
    keys: frozenset[str]
    most_columns: int
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for block in self.blocks for entry in block.entries]

    @cached_property
    def sample(self) -> list[Row]:
        return [entry.row for entry in spread(self.entries, 30)]

    @cached_property
    def columns(self) -> list[str]:
        counts = Counter(chain.from_iterable(entry.row for entry in self.entries))
        common = counts.most_common(self.most_columns)
        return [path for path, count in common if count * RAREST >= len(self.entries)]

    def column_named(self, name: str) -> str | None:
        """Return the column with this name, ignoring case and punctuation if none is exact."""
        if name in self.columns:
            return name
        return next((path for path in self.columns if column_key(path) == column_key(name)), None)

    def samples(self, path: str) -> list[str]:
        values = (row[path] for row in self.sample if path in row)
        return list(dict.fromkeys(map(show, values)))[:SAMPLES]

    def question(self, code: str, found: str, role: Role, paths: Iterable[str]) -> Unclear:
        """Return a fault that asks the submitter which of these fields has the role."""
        options = {path: self.samples(path) for path in paths}
        advice = f"Pick one with --map {role}=FIELD: {listing(options, 12)}."
        return Unclear(code, f"{found} {advice}", role, options)


def pool(
    listings: list[Listing], limits: Limits, keeps_ids: bool = False, keeps_rubrics: bool = False
) -> list[Sheet]:
    """Return the listings as sheets. A listing of unknown questions joins one that it resembles."""
    flattener = Flattener(limits, keeps_ids, keeps_rubrics)
    sheets: list[Sheet] = []
    has_known = any(one.is_known for one in listings)
    for one in sorted(listings, key=lambda one: not one.is_known):
        keys = _keys_of(one)
        if has_known and not one.is_known:
            sheet = next((sheet for sheet in sheets if _are_alike(keys, sheet.keys)), None)
        else:
            sheet = _sheet_for(keys, sheets, limits)
        if sheet:
            sheet.blocks.append(_block(one, flattener))
    most = _WIDEST_SHEETS * limits.columns
    if sum(len(sheet.columns) for sheet in sheets) > most:
        raise too_wide(f"{most:,} columns in all its kinds of row")
    return sheets


def _keys_of(one: Listing) -> frozenset[str]:
    return frozenset().union(*(row for row in spread(one.rows, 10) if type(row) is dict))


def _are_alike(keys: frozenset[str], others: frozenset[str]) -> bool:
    return 2 * len(keys & others) > len(keys | others)


def _sheet_for(keys: frozenset[str], sheets: list[Sheet], limits: Limits) -> Sheet:
    for sheet in sheets:
        if keys == sheet.keys:
            return sheet
    if len(sheets) == MOST_SHEETS:
        raise too_many(f"{MOST_SHEETS} kinds of row")
    sheets.append(Sheet(keys, limits.columns))
    return sheets[-1]


def _block(one: Listing, flattener: Flattener) -> Block:
    block = Block(one.spot, [], [])
    for position, row in enumerate(one.rows):
        if type(row) is dict:
            block.entries.append(Entry(position, flattener.flatten(row)))
        else:
            block.others.append((position, row))
    return block
