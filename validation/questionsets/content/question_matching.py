"""This module matches rows with questions, by the fields that hold the release's ids or texts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.content import numbering
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.overlap import first_text
from validation.questionsets.content.rows import KEY
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.content.wordings import match_rows
from validation.questionsets.values import Row
from validation.report import Role

TRUSTED_SHARE = 0.8  # The ids are ignored unless this share of them agree with the wordings.
_WRAPPED_SHARE = 0.9  # Texts that were cut or added to count if this share is still recognised.
_LAST_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,5}$")


@dataclass
class Identity:
    """These are the paths of the fields that name a row's question. Any may be empty."""

    id: str = ""
    question: str = ""
    conversation: str = ""  # This is set if `id` is only a position within a conversation.


def identify(sheet: Sheet, catalogue: Catalogue, fields: Mapping[str, str]) -> Identity:
    """Give each of the sheet's entries its candidates, and return the fields that were used."""
    identity = _find_fields(sheet, catalogue, fields)
    entries = sheet.entries
    texts = [entry.row.get(identity.question) for entry in entries]
    ids: list[str | None] = [None] * len(entries)
    if identity.id and catalogue.conversations:
        # Harnesses count positions in several ways, and the wordings show which way this one does.
        for entry, text in zip(entries, texts, strict=True):
            entry.candidates = catalogue.by_text(text) or catalogue.by_opening(text)
        ids = _by_position(entries, identity, catalogue)
    elif identity.id:
        values = (entry.row.get(identity.id) for entry in entries)
        ids = [catalogue.by_id(value) or catalogue.by_number(value) for value in values]
    for entry, match in zip(entries, match_rows(ids, texts, catalogue), strict=True):
        entry.candidates, entry.mismatch = match
    return identity


def mark_other_golds(sheet: Sheet, catalogue: Catalogue) -> None:
    """Mark each row whose gold is another question's. Without texts, only that shows a shift."""
    paths = [path for path in sheet.columns if field_names.has(path, field_names.GOLD)]
    for entry in sheet.entries if paths else ():
        own = catalogue.gold(entry.candidates[0]) if entry.candidates else []
        stated = {first_text(entry.row.get(path)) for path in paths}
        if own and stated.isdisjoint(own) and not stated.isdisjoint(catalogue.golds):
            entry.mismatch = "gold_moved"


def has_gold(row: Row, key: str, catalogue: Catalogue) -> bool:
    gold = catalogue.gold(key)
    for value in row.values():
        if type(value) is list and value:
            value = value[0]
        # Too many fields are small numbers for one to count as a gold.
        if type(value) is str and value.strip() in gold:
            return True
    return False


def _find_fields(sheet: Sheet, catalogue: Catalogue, fields: Mapping[str, str]) -> Identity:
    given_id = sheet.column_named(fields["id"]) if "id" in fields else None
    given_text = sheet.column_named(fields["question"]) if "question" in fields else None
    if given_id or given_text:
        identity = Identity(given_id or "", given_text or "")
    else:
        identity = Identity(
            _id_field(sheet, catalogue), _best_field(sheet, "question", catalogue.by_text)
        )
    texts = [path for path in sheet.columns if field_names.head(path) in ("question", "query")]
    if identity.id and not identity.question:  # The rows' texts must still agree with their ids.
        identity.question = next((path for path in texts if _has_texts(sheet, path, catalogue)), "")
    if not identity.id and not identity.question:  # This gets the unknown values reported.
        identity.question = next(iter(texts), "")
    values = [row.get(identity.id) for row in sheet.sample]
    if catalogue.conversations and identity.id and not any(map(catalogue.numbers_in, values)):
        identity.conversation = next(filter(field_names.is_conversation, sheet.columns), "")
    return identity


def _has_texts(sheet: Sheet, path: str, catalogue: Catalogue) -> bool:
    texts = [row.get(path) for row in sheet.sample]
    known = [text for text in texts if catalogue.by_text(text)]
    if 2 * len(known) > len(texts):
        return True
    return sum(bool(catalogue.by_opening(text)) for text in texts) >= _WRAPPED_SHARE * len(texts)


def _id_field(sheet: Sheet, catalogue: Catalogue) -> str:
    if exact := _best_field(sheet, "id", lambda value: catalogue.ids.get(value.strip())):
        return exact
    if respelled := _best_field(sheet, "id", catalogue.by_id):
        return respelled
    named = [path for path in sheet.columns if field_names.is_question_id(path) or path == KEY]
    for path in sheet.columns:
        values = [row.get(path) for row in sheet.sample]
        numbered = [value for value in values if catalogue.numbers_in(value)]
        if numbered and (path in named or any(map(catalogue.names_question, numbered))):
            return path
    return max(named, key=lambda path: len(field_names.words(path)), default="")


def _best_field(sheet: Sheet, role: Role, look_up: Callable[[str], Any]) -> str:
    """Return the field that names a question in most rows. Raise `Unclear` if two disagree."""
    found = {}
    for path in sheet.columns:
        values = [row.get(path) for row in sheet.sample]
        named = [look_up(value) or None if type(value) is str else None for value in values]
        if any(named):
            found[path] = named
    most = max((sum(map(bool, named)) for named in found.values()), default=0)
    best = [path for path, named in found.items() if sum(map(bool, named)) == most]
    if any(found[path] != found[best[0]] for path in best):
        message = "Several fields name a question of the release, and they disagree."
        raise sheet.question("field_unclear", message, role, best)
    return best[0] if best else ""


def _by_position(entries: list[Entry], identity: Identity, catalogue: Catalogue) -> numbering.Ids:
    values = [entry.row.get(identity.id) for entry in entries]
    exact = [catalogue.by_id(value) for value in values]

    def fits(position: int, key: str) -> bool:
        entry = entries[position]
        if identity.question:
            return key in entry.candidates
        return has_gold(entry.row, key, catalogue)

    if 2 * sum(map(bool, exact)) >= len(exact) and not identity.question:
        return exact
    if all(key and fits(position, key) for position, key in enumerate(exact)):
        return exact
    if identity.conversation:
        numbers = [_numbers(entry.row, identity) for entry in entries]
    else:
        numbers = list(map(catalogue.numbers_in, values))
    ids = numbering.resolve(numbers, catalogue, fits) if any(numbers) else exact
    fitting = sum(fits(position, key) for position, key in enumerate(ids) if key)
    if identity.question and fitting < TRUSTED_SHARE * len(ids):
        return [None] * len(ids)
    return ids


def _numbers(row: Row, identity: Identity) -> numbering.Numbers | None:
    conversation = _LAST_NUMBER.search(str(row.get(identity.conversation))[-40:])
    question = _LAST_NUMBER.search(str(row.get(identity.id))[-40:])
    return (int(conversation[0]), int(question[0])) if conversation and question else None
