"""This module reads a sheet into parts. A part has one listing's items for one system and pass."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from validation.benchmark import Job
from validation.findings import Fault
from validation.limits import Limits
from validation.questionsets import field_names
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.question_matching import Identity, identify, mark_other_golds
from validation.questionsets.content.roles import Casting, Roles
from validation.questionsets.content.rows import Spot
from validation.questionsets.content.scale import scale_for
from validation.questionsets.content.scores import ScoreCasting
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.content.splitting import split
from validation.questionsets.content.twins import Twins
from validation.questionsets.content.verdicts import each, in_reply, is_blank
from validation.questionsets.content.wordings import unknown_wording
from validation.questionsets.coverage import check_passes
from validation.questionsets.failures import JUDGE_FAILED, says_error
from validation.questionsets.rates import mean
from validation.questionsets.recorded.retrieved import ranking_field
from validation.questionsets.recorded.row_fields import RowFields
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, as_score, mapping, text, verdict
from validation.text import show

MOST_FAULTS = 1_000  # A part keeps no more than this, since its run may never be read.


@dataclass
class Part:
    spot: Spot
    inner_label: tuple[str, ...]  # These names lead to the part inside its document.
    sheet: Sheet
    identity: Identity
    roles: Roles
    entries: list[Entry]
    items: list[Item] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # These elements of the listing are not rows. The listing's parts share this list.
    others: list[tuple[int, Any]] = field(default_factory=list)
    is_own_run: bool = False  # If so, a number in its label names a run and not a pass.

    @property
    def file_name(self) -> str:
        return self.spot.document.name

    @cached_property
    def _numbered_label(self) -> tuple[str, ...]:
        return (*self.file_name.split("/"), *self.inner_label)

    @cached_property
    def label(self) -> tuple[str, ...]:
        """Return the part's folders, file and inner label, without the number of its pass."""
        if self.is_own_run:
            return self._numbered_label
        return tuple(field_names.NUMBERED_PASS.sub(r"\1", name) for name in self._numbered_label)

    @cached_property
    def pass_number(self) -> tuple[int, ...]:
        if self.is_own_run:
            return ()
        found = field_names.NUMBERED_PASS.findall("/".join(self._numbered_label))
        return tuple(int(number) for _, number in found)

    @cached_property
    def judged(self) -> dict[str, Item]:
        return {item.id: item for item in self.items if item.scores}

    @property
    def has_verdicts(self) -> bool:
        return bool(self.roles.verdict and (self.judged or self.faults or self.others))


def faults_of(parts: list[Part]) -> Iterator[Fault]:
    """Yield the parts' faults. An element that is not a row counts once for its whole listing."""
    for part in parts:
        yield from part.faults
    for part in {id(part.others): part for part in parts}.values():
        for position, value in part.others[:MOST_FAULTS]:
            try:
                mapping(value, "The row")
            except Fault as fault:
                yield Fault(fault.code, fault.message, part.spot.where(position))


def read_parts(sheet: Sheet, catalogue: Catalogue, twins: Twins, job: Job) -> Iterator[Part]:
    identity = identify(sheet, catalogue, job.fields)
    # A note about a row's gold could give a private gold away.
    if catalogue.conversations and not identity.question and job.quotes_release:
        mark_other_golds(sheet, catalogue)
    if catalogue.units:
        systems = [_retrieval_roles(sheet, catalogue, job)]
    elif job.maximum_score:
        scale = scale_for(job.maximum_score, job.fields)
        systems = ScoreCasting(sheet, identity, catalogue, job.fields, job.limits, scale).roles()
    else:
        systems = Casting(
            sheet, identity, catalogue, job.fields, job.limits, job.ignores_verdicts
        ).roles()
    taken = {identity.id, identity.question}
    for roles in systems:
        taken |= {roles.verdict, roles.answer, roles.reason}
    others = [path for path in sheet.columns if path not in taken]
    for block in sheet.blocks:
        for label, entries in split(block.entries, others, job.limits).items():
            twins.settle(entries, others)
            for roles in systems:
                inner_label = (*block.spot.label, *label, *filter(None, [roles.system]))
                part = Part(block.spot, inner_label, sheet, identity, roles, entries)
                part.others = block.others
                _read_items(part, catalogue, job.limits)
                yield part


def _retrieval_roles(sheet: Sheet, catalogue: Catalogue, job: Job) -> Roles:
    """Read the retrieved ids as the answer, so that rows with other ids make another run."""
    items: dict[str, Item] = {}
    for entry in sheet.entries:
        if entry.candidates and (key := entry.candidates[0]) in catalogue.questions:
            items.setdefault(key, Item(key)).rows.append(entry.row)
    rows = RowFields(Run(list(items.values())))
    path, doubt = ranking_field(rows, catalogue.questions, catalogue.units, job.fields)
    return Roles(answer=path, doubt=doubt, answer_doubt=doubt)


def _read_items(part: Part, catalogue: Catalogue, limits: Limits) -> None:
    for entry in part.entries:
        try:
            if not entry.candidates:
                part.items += _unknown(entry.row, part)
            elif entry.candidates[0] in catalogue.unscored:
                recorded = _unscored_verdict(entry.row, part.roles)
                part.items.append(Item(entry.candidates[0], unscored_verdict=recorded))
            else:
                item = _item(entry.candidates[0], entry.row, part.roles, limits)
                item.mismatch = entry.mismatch
                part.items.append(item)
        except Fault as fault:
            if len(part.faults) < MOST_FAULTS:
                part.faults.append(
                    Fault(fault.code, fault.message, part.spot.where(entry.position))
                )


def _item(key: str, row: Row, roles: Roles, limits: Limits) -> Item:
    given = row.get(roles.answer)
    answers = [] if given is None else [text(one, roles.answer) for one in each(given)]
    marks = each(row.get(roles.verdict))
    if not roles.is_rubric:
        check_passes(len(marks), limits)
    scores = _scores(marks, roles)
    if len(answers) > 1 and len(marks) > 1 and scores and len(scores) != len(answers):
        raise Fault(
            "pass_missing",
            f"The row has {len(answers)} responses and {len(scores)} verdicts. Judge each.",
        )
    reason = row.get(roles.reason)
    item = Item(key, answers[: limits.passes], scores, reason if type(reason) is str else "")
    item.rows = [row]
    said = (one for path in roles.judge_fields for one in each(row.get(path)))
    if 0 in scores and any(map(says_error, said)):
        item.extra["failure"] = JUDGE_FAILED
    return item


def _scores(marks: list[Any], roles: Roles) -> list[float]:
    """Return a score for each pass that has one."""
    if roles.is_reply:
        marks = list(map(in_reply, marks))
    filled = [mark for mark in marks if not is_blank(mark)]
    if roles.scale is None:
        return [score for mark in filled for score in verdict(mark)]
    scores = list(map(roles.scale.score, filled))
    if not roles.is_rubric:
        return scores
    # A question has no score until every item of its rubric has one.
    return [fmean(scores)] if scores and len(scores) == len(marks) else []


def _unscored_verdict(row: Row, roles: Roles) -> float | None:
    """Return the mean of a row's verdicts. One that is unreadable is no fault outside the score."""
    marks = each(row.get(roles.verdict))
    scores = map(as_score, map(in_reply, marks) if roles.is_reply else marks)
    return mean(score for score in scores if score is not None)


def _unknown(row: Row, part: Part) -> list[Item]:
    """Return an item for the engine to report as unknown, or none if the row is a summary line."""
    identity = part.identity
    if not is_blank(wording := row.get(identity.question)):
        raise unknown_wording(wording)
    if not is_blank(key := row.get(identity.id)):
        conversation = f"{text(row.get(identity.conversation))}_q" if identity.conversation else ""
        return [Item(conversation + text(key, identity.id), scores=[0.0])]
    if as_score(row.get(part.roles.verdict)) is not None:
        name = show(identity.id or identity.question or "id")
        raise Fault("missing_key", f"The row lacks {name}, which names its question. Export it.")
    return []
