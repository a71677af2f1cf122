"""This module chooses what to read in an upload: which documents, which layout and which run."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any, get_args

from validation.benchmark import Job
from validation.findings import Fault, Findings, Overwhelmed, Unclear
from validation.questionsets.content.catalogue import Catalogue, RowTest
from validation.questionsets.content.facts import says_oracle
from validation.questionsets.content.parts import Part
from validation.questionsets.content.reader import Content, describe
from validation.questionsets.documents import Broken, Document, read_documents
from validation.questionsets.layouts import with_plain_names
from validation.questionsets.nearness import belongs_with, nearness
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.recorded.retrieved import Unit
from validation.questionsets.run import Run
from validation.report import Role
from validation.text import listing, show

Options = Mapping[str, list[str]]  # This has a few words about each run, by its name.
_SYSTEM_FIELDS = ("memory_system", "system", "system_name", "memory_provider", "memory")


@dataclass
class Choice:
    """This is a document in a known layout. A run's full name in it is DOCUMENT:KEY."""

    document: Document
    layout: Layout
    asked: str  # This is the name of the run that the submitter asked for, if any.
    prefix: str = ""  # This is "DOCUMENT:" if the upload has several documents with runs.
    among_several: bool = False  # This is set once the document proves to hold several runs.

    @property
    def run_name(self) -> str:
        return self.asked if self.among_several else self.prefix.removesuffix(":")

    def choose_run(self, keys: Iterable[str]) -> str:
        """Return the key of the run to read, from the keys that the document has."""
        keys_by_name = {self.prefix + key: key for key in keys}
        if self.asked in keys_by_name:
            self.among_several = len(keys_by_name) > 1
            return keys_by_name[self.asked]
        if len(keys_by_name) <= 1 and self.asked == self.run_name:
            return next(iter(keys_by_name.values()), "")
        raise _which_run(self.asked, {name: [] for name in keys_by_name})


class Upload:
    """An upload's documents are each read in the first layout that fits, or else by content."""

    def __init__(
        self,
        file: IO[bytes],
        job: Job,
        layouts: tuple[Layout, ...],
        by_content: bool,
        says_unscored: RowTest | None = None,
        units: tuple[Unit, ...] = (),
    ) -> None:
        self._job = job
        self._layouts = layouts
        self._by_content = by_content
        catalogue = Catalogue(job.index, says_unscored, units)
        self._documents, self._unread = read_documents(
            file,
            job.name,
            job.limits,
            lambda cells: any(map(catalogue.names_question, cells)),
            keeps_ids=bool(units),
        )
        roles = {role: path for role, path in job.fields.items() if role in get_args(Role)}
        if roles and not by_content:
            self._documents = [with_plain_names(one, roles) for one in self._documents]
        self._named: dict[str, Choice] = {}
        for document in () if roles and by_content else self._documents:
            if layout := next((one for one in layouts if one.recognises(document)), None):
                self._named[document.name] = Choice(document, layout, job.run)
        self._rest = [one for one in self._documents if one.name not in self._named]
        if self._named:  # Answers beside a known layout are not a run of their own.
            job = replace(job, takes_unjudged=False)
        self._content = Content(self._rest if by_content else [], catalogue, job)
        # A summary beside a known layout may have ids of its own, but that does not make it a run.
        is_noise = bool(self._named) and not self._content.has_known_rows
        self._content_files = [] if is_noise else self._content.files

    def read(self, findings: Findings) -> tuple[str, Run]:
        """Return the run that the job asks for, after its name. An only run has an empty name."""
        broken = [fault for fault in self._unread if isinstance(fault, Broken)]
        if not self._named and not self._content_files:
            return "", self._read_without_verdicts(broken, findings)
        if broken and not self._job.run:
            raise self._cannot_skip(broken[0])
        if broken:
            message = "A file in the ZIP is cut off or damaged, and was not read."
            findings.at(self._job.name).note("file_skipped", message)
        return self._read_named(findings) or self._read_content(findings)

    def system_of(self, run_name: str) -> str:
        """Return the memory system that the run's file names, if the file has only that run."""
        own = [one for one in self._documents if run_name in ("", *one.name.split("/"), one.name)]
        stated = (own[0].fields.get(key) for key in _SYSTEM_FIELDS) if len(own) == 1 else ()
        names = (text.strip() for text in stated if type(text) is str and len(text) <= 60)
        return next((name for name in names if name.isprintable() and name), "")

    def _read_named(self, findings: Findings) -> tuple[str, Run] | None:
        asked = self._job.run
        choices = list(self._named.values())
        is_alone = len(choices) == 1 and not self._content_files
        is_zip = len(self._documents) + len(self._unread) > 1
        for choice in choices:
            if is_zip and _is_in(asked, choice.document.name):
                choice.prefix = f"{choice.document.name}:"
            if choice.prefix or is_alone:
                run = self._read_layout(choice, findings, choice.choose_run)
                return choice.run_name, run
        if choices and not self._content_files and self._are_pieces(choices):
            runs = [self._read_layout(one, findings, one.choose_run) for one in choices]
            return choices[0].run_name, _merged(runs)
        return None

    def _read_layout(
        self, choice: Choice, findings: Findings, choose: Callable[[Iterable[str]], str]
    ) -> Run:
        name = choice.document.name
        rivals = [other for other in self._named if other != name]
        others = [one for one in self._rest[:100] if belongs_with(one.name, name, rivals[:100])]
        others.sort(key=lambda one: nearness(one.name, name), reverse=True)
        reading = Reading(choice.document, others, self._job.index, findings, choose)
        run = choice.layout.read(reading)
        run.unknown_rows = reading.unknown_rows
        run.evidence = {"Layout": choice.layout.name, **run.evidence}
        run.mentions_oracle |= says_oracle(name) or says_oracle(self._job.run)
        return run

    def _probe(self, choice: Choice) -> tuple[list[str], set[str]]:
        """Return the keys of a document's runs, and the questions of its first run."""
        keys: list[str] = []

        def first(offered: Iterable[str]) -> str:
            keys.extend(offered)
            return keys[0] if keys else ""

        with suppress(Fault, Overwhelmed):
            items = self._read_layout(choice, Findings(self._job.limits), first).items
            aliases = self._job.index["aliases"]
            return keys, {aliases.get(item.id, item.id) for item in items}
        return keys, set()

    def _are_pieces(self, choices: list[Choice]) -> bool:
        """Return whether the documents have one layout and cover different questions."""
        seen: set[str] = set()
        for choice in choices:
            _, questions = self._probe(choice)
            if choice.layout is not choices[0].layout or not questions or seen & questions:
                return False
            seen |= questions
        return True

    def _read_content(self, findings: Findings) -> tuple[str, Run]:
        content = self._content
        asked = self._job.run
        runs = content.runs(with_file=bool(self._named)) if self._content_files else {}
        if asked in runs:
            return asked, content.read(runs[asked], findings)
        for name in self._content_files:
            if _is_in(asked, name):
                own = content.runs_in(name)
                if asked not in own:
                    raise _which_run(asked, {key: describe(parts) for key, parts in own.items()})
                return _usual_name(own[asked], runs, asked), content.read(own[asked], findings)
        if asked and (parts := content.labelled(asked)):
            return _usual_name(parts, runs, asked), content.read(parts, findings)
        raise _which_run(asked, self._options())

    def _options(self, with_file: bool = False) -> Options:
        options: dict[str, list[str]] = {}
        for name, choice in self._named.items():
            keys, _ = self._probe(choice)
            options |= {f"{name}:{key}": [] for key in keys} if len(keys) > 1 else {name: []}
        if self._content_files:
            runs = self._content.runs(with_file or bool(self._named))
            options |= {name: describe(parts) for name, parts in runs.items()}
        return options

    def _cannot_skip(self, broken: Fault) -> Fault:
        options = self._options(with_file=True)
        message = f"{broken.message} Or leave it out, by picking a run: {listing(options, 30)}."
        fault = Unclear(broken.code, message, "run", options)
        fault.where = broken.where
        return fault

    def _read_without_verdicts(self, broken: list[Broken], findings: Findings) -> Run:
        if broken:
            raise broken[0]
        if fault := self._content.why_no_run():
            raise fault
        if parts := self._content.unjudged():
            return self._content.read(parts, findings)
        raise self._unread[0] if self._unread else self._unknown_layout()

    def _unknown_layout(self) -> Fault:
        filled = (one for one in self._documents if one.fields or one.rows)
        row = next((one.fields or one.rows[0] for one in filled), None)
        found = "It has no rows with keys"
        if isinstance(row, dict):
            found = f"It has the keys {listing(row)}"
        if self._by_content:
            cause = "No row of the file has the id or the text of a question of this release"
        else:
            names = ", ".join(layout.name for layout in self._layouts)
            cause = f"The file is in no layout known for this benchmark ({names})"
        return Fault(
            "layout_unknown",
            f"{cause}. {found}. Check the benchmark, or write CSV with id, answer and verdict.",
        )


def _usual_name(parts: list[Part], runs: dict[str, list[Part]], asked: str) -> str:
    """Return the run's one name, however it was asked for, so that it cannot get two rows."""
    chosen = set(map(id, parts))
    return next((name for name, own in runs.items() if set(map(id, own)) == chosen), asked)


def _is_in(run_name: str, document_name: str) -> bool:
    return run_name == document_name or run_name.startswith(f"{document_name}:")


def _merged(runs: list[Run]) -> Run:
    """Join the pieces of a run, dropping what each says of its own score and cost."""
    conditions: dict[str, Any] = {}
    for key in {key for run in runs for key in run.conditions}:
        values = (run.conditions.get(key) for run in runs)
        conditions[key] = tuple(sorted({value for value in values if value and type(value) is str}))
    return replace(
        runs[0],
        items=[item for run in runs for item in run.items],
        conditions=conditions,
        claimed=None,
        claimed_items=None,
        merged=sum(run.merged for run in runs),
        ceiling=any(run.ceiling for run in runs),
        figures={},
        mentions_oracle=any(run.mentions_oracle for run in runs),
    )


def _which_run(asked: str, options: Options) -> Fault:
    found = f"The file has no run called {show(asked)}" if asked else "The file holds several runs"
    advice = f"Pick one with --run: {listing(options, 30)}."
    if not any(options):
        advice = "It holds one run, which needs no name."
    return Unclear("run_unclear", f"{found}. {advice}", "run", options or {"": []})
