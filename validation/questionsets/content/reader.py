"""This module finds the runs in an upload's documents, and reads one of them."""

from dataclasses import replace

from validation.benchmark import Job
from validation.findings import Fault, Findings, Unclear
from validation.questionsets import field_names
from validation.questionsets.content import facts
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.joining import add_answers, join
from validation.questionsets.content.overlap import first_text
from validation.questionsets.content.parts import Part, faults_of, read_parts
from validation.questionsets.content.rows import RowFinder
from validation.questionsets.content.runs import agree, sort_into_runs, with_draws_apart
from validation.questionsets.content.sheets import pool
from validation.questionsets.content.twins import Twins
from validation.questionsets.content.wordings import UNKNOWN
from validation.questionsets.documents import Document
from validation.questionsets.judging import has_answers
from validation.questionsets.nearness import belongs_with
from validation.questionsets.rates import percent, score_of
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row
from validation.text import counted, listing, printable, show

LAYOUT = "read by its content"


class Content:
    def __init__(self, documents: list[Document], catalogue: Catalogue, job: Job) -> None:
        self._job = job
        finder = RowFinder(catalogue)
        listings = [one for document in documents for one in finder.listings(document)]
        self.has_known_rows = any(one.is_known for one in listings)
        self._sheets = pool(
            listings,
            job.limits,
            keeps_ids=bool(catalogue.units),
            keeps_rubrics=bool(job.maximum_score),
        )
        twins = Twins(catalogue)
        self._parts = [
            part for sheet in self._sheets for part in read_parts(sheet, catalogue, twins, job)
        ]
        self._judged = [part for part in self._parts if part.has_verdicts]
        self._is_answers_only = job.takes_unjudged and not self._judged
        if self._is_answers_only:
            answered = (part for part in self._parts if has_answers(Run(part.items)))
            self._judged = [_with_stand_in_verdicts(part, catalogue) for part in answered]
        self._judged = with_draws_apart(self._judged)
        with_rows = {part.file_name for part in self._parts}
        self._rowless = [document for document in documents if document.name not in with_rows]
        # These have verdicts.
        self.files = list(dict.fromkeys(part.file_name for part in self._judged))

    def runs(self, with_file: bool) -> dict[str, list[Part]]:
        """Return each run's parts by its name. `with_file` puts the file's name into that name."""
        if not self._judged:
            return {}
        runs = sort_into_runs(self._judged, with_file or len(self.files) > 1)
        if with_file and "" in runs:
            return {key: own for name in self.files for key, own in self.runs_in(name).items()}
        return runs

    def runs_in(self, file_name: str) -> dict[str, list[Part]]:
        parts = [part for part in self._judged if part.file_name == file_name]
        runs = sort_into_runs(parts, with_file=True)
        return {name or file_name: members for name, members in runs.items()}

    def labelled(self, name: str) -> list[Part]:
        """Return the parts that have this name in their labels, if they make one run."""
        parts = [part for part in self._judged if name in part.label]
        return parts if len(sort_into_runs(parts, with_file=False)) == 1 else []

    def why_no_run(self) -> Fault | None:
        """Return the fault that explains why no run was found, or None if no part has a doubt."""
        self._check_fields()
        parts = sorted(self._parts, key=lambda part: (not part.roles.answer, -len(part.items)))
        return next((part.roles.doubt for part in parts if part.roles.doubt), None)

    def unjudged(self) -> list[Part]:
        """Return every part, for an upload whose rows are all unscored or without a verdict."""
        return self._parts

    def read(self, parts: list[Part], findings: Findings) -> Run:
        self._check_fields()
        for part in parts:
            if part.roles.doubt:
                raise part.roles.doubt
        unknown_rows = []
        for fault in faults_of(parts):
            if fault.code == UNKNOWN:
                unknown_rows.append(fault)
            else:
                findings.at(fault.where).problem(fault.code, fault.message)
        sources = add_answers(parts, self._parts, findings.at(self._job.name))
        if "verdict" not in self._job.fields and not self._job.run:
            _ask_if_another_system(parts, self._parts)
        run = Run(join(parts, findings), unknown_rows=unknown_rows)
        run.verdict_field = parts[0].roles.verdict
        run.answer_field = parts[0].roles.answer
        facts.add_facts(run, parts + sources, self._beside(parts))
        files = {part.file_name for part in parts}
        if len(files) == 1 and len(parts) == len(self._judged):
            facts.add_claims(run, parts[0].spot.document.fields)
        labels = ("/".join(part.label) for part in parts)
        run.mentions_oracle |= any(map(facts.says_oracle, labels))
        _state_verdict_rule(run, parts[0])
        run.evidence = _evidence(parts, sources)
        if self._is_answers_only:
            for item in run.items:
                item.scores = []
        return run

    def _check_fields(self) -> None:
        for role in ("id", "question", "answer", "verdict"):
            name = self._job.fields.get(role)
            if name is None or not self._sheets:
                continue
            if not any(sheet.column_named(name) for sheet in self._sheets):
                sheet = max(self._sheets, key=lambda sheet: len(sheet.entries))
                found = f"No row has the field {show(name)}."
                raise sheet.question("field_unknown", found, role, sheet.columns)

    def _beside(self, parts: list[Part]) -> list[Row]:
        own = {part.file_name for part in parts}
        rivals = [name for name in self.files if name not in own]
        return [
            document.fields
            for document in self._rowless[:50]
            if belongs_with(document.name, parts[0].file_name, rivals)
        ]


def _ask_if_another_system(run: list[Part], everything: list[Part]) -> None:
    """Ask for the verdict if another list has other answers, beside what may be their verdicts."""
    answers = {item.id: item.answers for part in run for item in part.judged.values()}
    for part in everything:
        doubt = part.roles.doubt
        if part.has_verdicts or not isinstance(doubt, Unclear) or doubt.choice["ask"] != "verdict":
            continue
        path = part.roles.answer or part.roles.credited_text
        items = [
            Item(key, [first_text(entry.row.get(path))])
            for entry in part.entries
            for key in entry.candidates
        ]
        shared = [item for item in items if item.answers[0] and answers.get(item.id)]
        same = sum(agree(item, Item(item.id, [first_text(answers[item.id])])) for item in shared)
        if 2 * same < len(shared):
            verdict = run[0].roles.verdict
            options = {verdict: run[0].sheet.samples(verdict)}
            options |= {option["value"]: option["samples"] for option in doubt.choice["options"]}
            message = (
                "The file holds the answers of more than one system. "
                f"Pick a verdict with --map verdict=FIELD: {listing(options, 12)}."
            )
            raise Unclear("field_unclear", message, "verdict", options)


def _with_stand_in_verdicts(part: Part, catalogue: Catalogue) -> Part:
    """Return the part with dummy verdicts, since only judged items are sorted into runs."""
    items = [
        item if item.id in catalogue.unscored else replace(item, scores=[0.0])
        for item in part.items
    ]
    roles = replace(part.roles, verdict="", doubt=part.roles.answer_doubt)
    return replace(part, roles=roles, items=items)


def describe(parts: list[Part]) -> list[str]:
    """Return a run's score, its size and one answer, to help a submitter pick a run."""
    items = [item for part in parts for item in part.judged.values()]
    if not items:
        return []
    count = counted(len({item.id for item in items}), "question")
    answers = [show(given) for given in items[0].answers[:1]]
    if not parts[0].roles.verdict:
        return [f"Answers to {count}", *answers]
    return [f"About {percent(map(score_of, items)):.1f}% of {count}", *answers]


def _state_verdict_rule(run: Run, part: Part) -> None:
    item = next(iter(part.judged.values()), None)
    if part.roles.is_majority:
        run.conditions["verdict_rule"] = "majority"
    elif item and len(item.scores) > 1:
        is_named_pass = field_names.has(part.roles.verdict, field_names.PASS)
        run.judge_repeats = len(item.answers) == 1 or not (item.answers or is_named_pass)
        if run.judge_repeats:
            run.conditions["verdict_rule"] = "mean"


def _evidence(parts: list[Part], sources: list[Part]) -> dict[str, str]:
    first = parts[0]
    identity = first.identity
    answering = first if first.roles.answer or not sources else sources[0]
    key = next(iter(first.judged), None)
    fields = [
        ("conversation", identity.conversation, first),
        ("id", identity.id, first),
        ("question", identity.question, first),
        ("gold", first.roles.gold, first),
        ("answer", answering.roles.answer, answering),
        ("verdict", first.roles.verdict, first),
    ]
    read = []
    sample = []
    for role, path, part in fields:
        if path:
            read.append(f"{role}={printable(path)}")
            row = next((entry.row for entry in part.entries if key in entry.candidates), {})
            sample.append(f"{role}: {show(row.get(path), 120)}")
    evidence = {"Layout": LAYOUT, "Fields read": ", ".join(read), "Sample row": "; ".join(sample)}
    files = dict.fromkeys(part.file_name for part in parts + sources)
    if len(files) > 1:
        evidence["Files read"] = listing(files, 12)
    return evidence
