"""This module finds the field that has each question's score, where answers earn partial credit.

A row often has more than that score. It may list a score for each item of its rubric, say whether
the score passed some threshold, or repeat it as a percentage or a total. Those are set aside. If
the fields that remain disagree, the submitter is asked.
"""

from collections.abc import Mapping
from typing import Any

from validation.findings import Fault
from validation.limits import Limits
from validation.questionsets import decisions, field_names
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.question_matching import Identity
from validation.questionsets.content.roles import Casting, Roles
from validation.questionsets.content.scale import Scale, plain_number
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.content.verdicts import ROUNDING, Column, Marks, each, is_blank
from validation.questionsets.rates import mean
from validation.text import listing, show

_JUDGE_IT = "Run the benchmark's judge, and send the file that it writes."
_HIGHEST_USUAL_GRADE = 10  # Scores that never pass this are hardly percentages.
_MOST_MISTAKEN_SHARE = 0.1  # A field with more values past the maximum holds something else.


class _ScoreMarks(Marks):
    """These marks are the fields that are named as scores, each read as shares of full marks."""

    def __init__(
        self, sheet: Sheet, scored: list[Entry], taken: set[str], limits: Limits, scale: Scale
    ) -> None:
        self._scale = scale
        super().__init__(sheet, scored, taken, limits)
        self.columns = [one for one in self.columns if not self.is_pass_number(one)]
        own = [one for one in self.columns if not field_names.is_other_measure(one.path)]
        derived = [one for one in own if any(_follows_from(one, other) for other in own)]
        whole = [one for one in own if one not in derived and not self.is_rubric(one.path)]
        parts = [one for one in own if whole and self.is_rubric(one.path)]
        has_share = any(_is_in_range(one) and set(_known(one)) - {0, 1} for one in whole)
        totals = [one for one in own if has_share and _is_rubric_total(one)]
        self.columns = [one for one in self.columns if one not in derived + parts + totals]

    def replies(self) -> list[str]:
        return []  # A judge's reply that opens with "yes" may go on to give partial credit.

    def scores_beside(self, verdict: str) -> list[str]:
        return [column.path for column in self.columns if column.path != verdict]

    def is_rubric(self, path: str) -> bool:
        """Return whether the field lists the scores of a rubric's items, and not of passes."""
        values = (row.get(path) for row in self._rows)
        lengths = {len(value) for value in values if type(value) is list and value}
        if field_names.has(path, field_names.RUBRIC):
            return bool(lengths)
        return len(lengths) > 1 and not field_names.has(path, field_names.PASS)

    def plain_numbers(self, path: str) -> list[float]:
        numbers = (plain_number(one) for row in self._rows for one in each(row.get(path)))
        return [number for number in numbers if number is not None]

    def in_range(self) -> list[str]:
        """Return the fields, of any name, whose values could all be scores."""
        columns = (self._column(path) for path in self._paths)
        return [
            column.path
            for column in columns
            if not column.unclear and len(set(_known(column))) > 1 and _is_in_range(column)
        ]

    def sources_of(self, verdict: str) -> list[str]:
        """Return the fields, of any name, that this field only repeats as passed or failed."""
        column = self._column(verdict)
        if set(_known(column)) != {0, 1}:
            return []
        return [path for path in self.in_range() if _follows_from(column, self._column(path))]

    def _sort(self, path: str) -> None:
        if not field_names.is_score(path):
            return
        column = self._column(path)
        # In the plain layout, a wrong value is a fault of its row.
        is_plain = field_names.words(path) in (("score",), ("verdict",))
        if column.count > column.unclear or (is_plain and column.count + column.unclear):
            self.columns.append(column)

    def _column(self, path: str) -> Column:
        values = [row.get(path) for row in self._rows]
        scores = list(map(self._mean_share, values))
        pairs = zip(values, scores, strict=True)
        unclear = sum(not is_blank(value) for value, score in pairs if score is None)
        return Column(path, scores, unclear, list in map(type, values), is_spelled_out=False)

    def _mean_share(self, value: Any) -> float | None:
        shares = map(self._scale.share, each(value))
        return mean(share for share in shares if share is not None)


def _known(column: Column) -> list[float]:
    return [score for score in column.scores if score is not None]


def _is_in_range(column: Column) -> bool:
    return all(0 <= score <= 1 for score in _known(column))


def _is_rubric_total(column: Column) -> bool:
    """Return whether the column counts or adds up a rubric's items, and so passes the maximum."""
    is_named_so = field_names.has(column.path, field_names.RUBRIC | {"total", "raw"})
    scores = _known(column)
    return is_named_so and sum(score > 1 for score in scores) > _MOST_MISTAKEN_SHARE * len(scores)


def _follows_from(column: Column, source: Column) -> bool:
    """Return whether the column only repeats `source`, as passed or failed or on another scale."""
    both = zip(column.scores, source.scores, strict=True)
    pairs = [(own, theirs) for own, theirs in both if own is not None and theirs is not None]
    pairs = [pair for pair in pairs if pair[1] >= 0]  # Some judges leave -1 when they fail.
    if not pairs or set(_known(source)) <= {0, 1}:
        return False
    top = max(own for own, _ in pairs)
    if {own for own, _ in pairs} <= {0, top} and top <= 1:  # It says only passed or failed.
        failed = [theirs for own, theirs in pairs if not own]
        passed = [theirs for own, theirs in pairs if own]
        is_finer = len({theirs for _, theirs in pairs}) > 2 or top == 1 or not top
        is_threshold = not (failed and passed) or max(failed) <= min(passed)
        return is_finer and is_threshold
    if _is_in_range(column) or not _is_in_range(source) or top <= 0:
        return False
    factor = max(theirs for _, theirs in pairs) / top
    return all(abs(own * factor - theirs) <= ROUNDING for own, theirs in pairs)


class ScoreCasting(Casting):
    """This casting gives the verdict's role to a field of scores."""

    _marks: _ScoreMarks
    _noun = "score"

    def __init__(
        self,
        sheet: Sheet,
        identity: Identity,
        catalogue: Catalogue,
        fields: Mapping[str, str],
        limits: Limits,
        scale: Scale,
    ) -> None:
        self._scale = scale
        super().__init__(sheet, identity, catalogue, fields, limits)

    def roles(self) -> list[Roles]:
        systems = super().roles()
        for roles in systems:
            roles.scale = self._scale
            roles.is_majority = False
            roles.is_rubric = self._marks.is_rubric(roles.verdict)
            roles.doubt = roles.doubt or self._rubric_doubt(roles) or self._scale_doubt(roles)
            roles.doubt = roles.doubt or self._pass_mark_doubt(roles)
        return systems

    def _find_marks(self, scored: list[Entry], taken: set[str], limits: Limits) -> Marks:
        return _ScoreMarks(self._sheet, scored, taken, limits, self._scale)

    def _could_be_verdict(self, column: Column) -> bool:
        path = column.path
        name = field_names.without_system(path) if self._texts.of_system(path) else path
        return not field_names.is_other_measure(name)

    def _no_verdict(self) -> Fault:
        if paths := self._marks.in_range():
            found = f"No field is named as a score. {_JUDGE_IT} Or is one of these the score?"
            return self._sheet.question("file_unjudged", found, "verdict", paths)
        found = f"No row has a score from 0 to {self._scale.maximum:g}"
        return Fault("file_unjudged", f"{found}, in {listing(self._sheet.columns)}. {_JUDGE_IT}")

    def _rubric_doubt(self, roles: Roles) -> Fault | None:
        """Ask before averaging a rubric, since a benchmark may weigh its items."""
        if not roles.is_rubric or "verdict" in self._fields:
            return None
        found = (
            "The rows score each item of a rubric, and not the question as a whole. "
            "If a question's score is the plain mean of its items, name their field."
        )
        return self._sheet.question("field_unclear", found, "verdict", [roles.verdict])

    def _pass_mark_doubt(self, roles: Roles) -> Fault | None:
        """Ask before reading right or wrong, if the score itself may have an unusual name."""
        if "verdict" in self._fields or not (sources := self._marks.sources_of(roles.verdict)):
            return None
        found = f"{show(roles.verdict)} may only say whether the score passed a threshold."
        return self._sheet.question("field_unclear", found, "verdict", [*sources, roles.verdict])

    def _scale_doubt(self, roles: Roles) -> Fault | None:
        numbers = [number for number in self._marks.plain_numbers(roles.verdict) if number > 0]
        if self._scale.is_confirmed or not numbers:
            return None
        maximum = self._scale.maximum
        highest = max(numbers)
        found = (
            f"This benchmark's scores run from 0 to {maximum:g}, "
            f"but the highest in {show(roles.verdict)} is {highest:g}."
        )
        if highest <= 1 < maximum:
            return decisions.which_scale(found, "fraction", "declared")
        too_high = sum(number > maximum for number in numbers)
        if 2 * too_high > len(numbers) and _HIGHEST_USUAL_GRADE < highest <= 100:
            return decisions.which_scale(found, "percent")
        return None
