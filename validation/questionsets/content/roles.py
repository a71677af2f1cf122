"""This module chooses the fields that are read as the verdict and the answer, or asks which."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from validation.findings import Fault
from validation.limits import Limits
from validation.questionsets import field_names
from validation.questionsets.content.answers import Texts
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.flattening import MOST_SYSTEMS
from validation.questionsets.content.question_matching import Identity
from validation.questionsets.content.scale import Scale
from validation.questionsets.content.second_systems import (
    answers_named_like,
    other_results,
    other_verdicts,
)
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.content.verdicts import Column, Marks
from validation.questionsets.nearness import shared_start
from validation.text import counted, listing

_LAST_WORD = re.compile(r"(?:is_|llm_|judge_)?[^._]+$")
_JUDGE_IT = "Run the benchmark's judge, and send the file that it writes."


@dataclass
class Roles:
    """These are the paths of the fields that are read for one system. Any may be empty."""

    verdict: str = ""
    answer: str = ""
    gold: str = ""
    reason: str = ""
    system: str = ""  # This names the system, where a row has several side by side.
    is_reply: bool = False  # If so, the verdict is inside the judge's reply.
    is_majority: bool = False  # If so, the verdict is the majority of votes that the row also has.
    # This says why the sheet cannot be scored. It is raised only if the sheet's run is read.
    doubt: Fault | None = None
    answer_doubt: Fault | None = None  # This doubt remains even if no verdict is needed.
    # Any of these fields, which are the verdict and its neighbours, may say that the judge failed.
    judge_fields: tuple[str, ...] = ()
    credited_text: str = ""  # If no verdict was found, some mark seems to judge this field.
    scale: Scale | None = None  # If there is one, the verdict is a score on this scale.
    is_rubric: bool = False  # If so, the verdict lists a rubric's scores, whose mean counts.


def _each_once(entries: list[Entry]) -> list[Entry]:
    """Return the fullest row of each question, since a system that never ran has empty fields."""
    fullest: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        earlier = fullest.setdefault(entry.candidates, entry)
        if earlier is not entry and _filled_fields(entry) >= _filled_fields(earlier):
            fullest[entry.candidates] = entry
    return list(fullest.values())


def _filled_fields(entry: Entry) -> int:
    return sum(1 for value in entry.row.values() if value and type(value) is str)


class Casting:
    """A casting gives one sheet's fields their roles, such as verdict, answer and gold."""

    _noun = "verdict"  # A message calls the verdict this.

    def __init__(
        self,
        sheet: Sheet,
        identity: Identity,
        catalogue: Catalogue,
        fields: Mapping[str, str],
        limits: Limits,
        ignores_verdicts: bool = False,
    ) -> None:
        self._sheet = sheet
        self._fields = fields
        self._ignores_verdicts = ignores_verdicts
        unscored = catalogue.unscored
        scored = [entry for entry in sheet.entries if not unscored.issuperset(entry.candidates)]
        taken = {identity.id, identity.question, identity.conversation}
        self._marks = self._find_marks(scored or sheet.entries, taken, limits)
        marks = [column.path for column in self._marks.columns] + self._marks.fractions
        results = {
            path for path in marks if field_names.is_result(field_names.without_system(path))
        }
        self._texts = Texts(sheet, _each_once(scored), catalogue, taken, ignores_verdicts, results)

    def roles(self) -> list[Roles]:
        """Return the roles of each system that has results in a row."""
        by_prefix: dict[str, list[str]] = {}
        for column in self._marks.columns:
            if field_names.is_judgment(column.path):
                by_prefix.setdefault(_LAST_WORD.sub("", column.path), []).append(column.path)
        systems = self._cast()
        for roles in systems:
            beside = by_prefix.get(_LAST_WORD.sub("", roles.verdict), [])
            roles.judge_fields = (roles.verdict, *beside)
        return systems

    def _find_marks(self, scored: list[Entry], taken: set[str], limits: Limits) -> Marks:
        return Marks(self._sheet, scored, taken, limits)

    def _cast(self) -> list[Roles]:
        if self._ignores_verdicts:
            return [self._with_answer(Roles())]
        if "verdict" in self._fields:
            path = self._given("verdict")
            return [self._with_answer(Roles(path, is_reply=path in self._marks.replies()))]
        if self._texts.pointers and not self._texts.named:
            return [Roles(doubt=self._retrieval_only())]
        if systems := self._systems():
            return systems
        rivals = [column for column in self._marks.columns if self._could_be_verdict(column)]
        if not rivals and len(replies := self._marks.replies()) == 1:
            return [self._with_answer(Roles(replies[0], is_reply=True))]
        if not rivals:
            roles = Roles(doubt=self._no_verdict(), credited_text=self._credited_text())
            return [self._with_answer(roles)]
        roles = self._with_answer(self._settle(rivals))
        self._ask_whose(roles, rivals)
        return [roles]

    def _ask_whose(self, roles: Roles, rivals: list[Column]) -> None:
        """Ask for the verdict if the rows may hold another system's results as well."""
        paths = [column.path for column in rivals]
        verdict = rivals[paths.index(roles.verdict)]
        others = other_verdicts(verdict, roles.answer, self._marks, self._texts)
        others = [path for path in others if path not in paths]
        others = others or other_results(roles.verdict, roles.answer, self._marks, self._texts)
        if not others:
            return
        found = f"The rows may hold the results of a second system, in {listing(others, 4)}."
        usable = [column.path for column in self._marks.columns if column.path in others]
        if not usable:
            found += " Those have no verdicts of right or wrong, so they cannot be scored."
        roles.doubt = self._sheet.question("field_unclear", found, "verdict", paths + usable)

    def _given(self, role: str) -> str:
        return self._sheet.column_named(self._fields[role]) or ""

    def _could_be_verdict(self, column: Column) -> bool:
        path = column.path
        # "Context" in `full_context.correct` names a system, if that has answers of its own.
        name = field_names.without_system(path) if self._texts.of_system(path) else path
        if field_names.is_other_measure(name) or self._marks.is_pass_number(column):
            return False
        if field_names.is_judgment(name) or column.is_spelled_out:
            return True
        if not field_names.is_result(name) or field_names.is_other_measure(path):
            return False
        answer = self._texts.likeliest(path)
        return not (answer and self._texts.is_string_match(path, answer))

    def _settle(self, rivals: list[Column]) -> Roles:
        best = min(rivals, key=lambda one: (one.unclear, -one.count, one.is_list))
        roles = Roles(best.path)
        roles.is_majority = not best.is_list and any(one.is_list for one in rivals)
        if rows := max(map(best.differences, rivals)):
            in_rows = counted(rows, "row")
            found = f"Several fields could be the {self._noun}; they differ in {in_rows}."
            paths = [one.path for one in rivals]
            roles.doubt = self._sheet.question("field_unclear", found, "verdict", paths)
        return roles

    def _with_answer(self, roles: Roles) -> Roles:
        if "answer" in self._fields:
            roles.answer = self._given("answer")
        elif answers := self._texts.candidates(roles.verdict):
            roles.answer = answers[0]
            answers += answers_named_like(roles.verdict, roles.answer, self._marks, self._texts)
            if len(answers) > 1:
                found = "Several fields could be the system's answer, and they differ."
                roles.answer_doubt = self._sheet.question("field_unclear", found, "answer", answers)
                roles.doubt = roles.doubt or roles.answer_doubt
        roles.gold = next((path for path in self._texts.golds if path != roles.answer), "")
        roles.reason = self._reason(roles.verdict)
        return roles

    def _reason(self, verdict: str) -> str:
        reasons = [
            path for path in self._sheet.columns if field_names.head(path) in field_names.REASON
        ]
        parent = verdict.rpartition(".")[0]
        beside = [path for path in reasons if path.rpartition(".")[0] == parent]
        of_judge = [path for path in beside or reasons if field_names.has(path, field_names.JUDGE)]
        return next(iter(of_judge or beside), "")

    def _systems(self) -> list[Roles]:
        """Return each system's roles, if fields come in pairs like `zep.answer`, `zep.correct`."""
        by_prefix: dict[str, list[Column]] = {}
        for column in self._marks.columns:
            prefix = _LAST_WORD.sub("", column.path)
            own = column.path.removeprefix(prefix)
            if prefix and field_names.is_result(own) and not field_names.is_other_measure(own):
                by_prefix.setdefault(prefix, []).append(column)
        answers = {
            prefix: self._answers_under(prefix, by_prefix[prefix][0])
            for prefix in list(by_prefix)[:MOST_SYSTEMS]
        }
        prefixes = [prefix for prefix, paths in answers.items() if paths]
        if len({answers[prefix][0] for prefix in prefixes}) < 2:
            return []
        shared = shared_start(min(prefixes).split("."), max(prefixes).split("."))
        systems = []
        for prefix in prefixes:
            roles = self._settle(by_prefix[prefix])
            roles.system = ".".join(prefix.split(".")[shared:]).strip("._")
            roles.answer = self._given("answer") if "answer" in self._fields else answers[prefix][0]
            systems.append(roles)
        # A further system's fields may be named in another way, or have no system's name at all.
        first = by_prefix[prefixes[0]][0]
        for path in other_verdicts(first, systems[0].answer, self._marks, self._texts):
            if not path.startswith(tuple(prefixes)) and len(systems) < MOST_SYSTEMS:
                systems.append(self._with_answer(Roles(path, system=path)))
        return systems

    def _answers_under(self, prefix: str, verdict: Column) -> list[str]:
        """Return the answers with this prefix. `mem0_answer` precedes `mem0_graph_answer`."""
        paths = self._texts.of_system(verdict.path) + self._texts.named
        return [path for path in paths if path.startswith(prefix)]

    def _credited_text(self) -> str:
        followed = (self._texts.overlap.followed_by(one.path) for one in self._marks.columns)
        return next(filter(None, followed), "")

    def _no_verdict(self) -> Fault:
        is_retrieval = any(
            field_names.has(path, field_names.RETRIEVAL) for path in self._sheet.columns
        )
        if is_retrieval and not self._texts.candidates("") and not self._credited_text():
            return self._retrieval_only()
        found = "No row has a verdict."
        if fractions := self._marks.fractions:
            found += f" A fraction is not one: {listing(fractions)}."
        columns = [one for one in self._marks.columns if not self._marks.is_pass_number(one)]
        flags = [one.path for one in columns if 1.0 in one.scores and len(set(one.scores)) > 1]
        flags += self._marks.replies()
        if not flags:
            return Fault("file_unjudged", f"{found} {_JUDGE_IT}")
        found += f" {_JUDGE_IT} Or is one of its fields the judge's verdict after all?"
        return self._sheet.question("file_unjudged", found, "verdict", flags)

    def _retrieval_only(self) -> Fault:
        columns = self._sheet.columns
        paths = self._texts.pointers + [
            one for one in columns if field_names.has(one, field_names.RETRIEVAL)
        ]
        return Fault(
            "file_retrieval",
            f"The file holds retrieval results ({listing(dict.fromkeys(paths), 4)}) and no "
            "answers. Recall is not this benchmark's score, which is the share of answers judged "
            "correct. Have a model answer from what was retrieved, and judge its answers.",
        )
