"""Validating a run of any question set: read it, match it to the release, and score it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from validation.benchmark import Index, Job, Question
from validation.findings import Fault, Findings, Overwhelmed, Place
from validation.limits import Limits
from validation.questionsets import coverage, summary
from validation.questionsets.choosing import Upload
from validation.questionsets.content.facts import says_oracle
from validation.questionsets.documents import check_container
from validation.questionsets.index import IndexEntry
from validation.questionsets.notes import Oracle, add_notes, note_oracle
from validation.questionsets.rates import Metrics
from validation.questionsets.reading import Layout
from validation.questionsets.release import QuestionFiles, Release
from validation.questionsets.run import Item, Run
from validation.report import Report
from validation.text import printable


@dataclass(frozen=True)
class QuestionSet:
    """An `Engine`, made from what is particular to one benchmark."""

    read_questions: Callable[[QuestionFiles], Index]  # in the shape that `index.py` describes
    layouts: tuple[Layout, ...]  # a document has the first that recognises it
    # Gets a run whose items are all known and judged, each once. May add to the run's conditions.
    measure: Callable[[Run, dict[str, IndexEntry], Place], Metrics]
    id_hint: str
    judge: Callable[[Item, IndexEntry], None] | None = None  # where verdicts are ours to give
    folder_pattern: str = ""  # where a release may be a folder of files
    drop_failed_judgments: bool = False
    # Whether a file in none of the layouts is read by its content. It takes verdicts of right or
    # wrong.
    by_content: bool = False
    oracle: Oracle | None = None

    def identify(self, path: Path) -> tuple[str, list[Path]]:
        return Release.at(path, self.folder_pattern).sha256(), []

    def compile_release(self, path: Path) -> Index:
        return Release.at(path, self.folder_pattern).compile(self.read_questions)

    def release_files(self, path: Path) -> dict[str, Path]:
        return Release.at(path, self.folder_pattern).packed_names()

    def compile_unpacked(self, folder: Path) -> tuple[str, Index]:
        release = Release.unpacked(folder)
        return release.sha256(), release.compile(self.read_questions)

    def questions(self, index: Index) -> list[Question]:
        return [
            Question(key, entry["group"], entry["shown"], entry["gold_shown"])
            for key, entry in index["questions"].items()
        ]

    def count_items(self, index: Index) -> int:
        return len(index["questions"])

    def inspect(self, file: IO[bytes], limits: Limits) -> None:
        check_container(file, limits)

    def validate(self, file: IO[bytes], job: Job) -> Report:
        findings = Findings(job.limits)
        place = findings.at(job.name)
        with suppress(Overwhelmed):
            try:
                name, run = Upload(file, job, self.layouts, self.by_content).read(findings)
                self._check(run, job, place)
            except Fault as fault:
                place.fault(fault)
        job.progress(1)
        if findings.problems:
            return findings.report()
        if self.oracle:
            run.mentions_oracle |= says_oracle(job.name)
            note_oracle(run, self.oracle, place)
        report = self._score(run, job.index["questions"], place)
        report.run = printable(name)
        report.evidence = run.evidence
        report.evidence.setdefault("Sample row", summary.sample_row(run.items[0]))
        return report

    def _check(self, run: Run, job: Job, place: Place) -> None:
        index = job.index
        coverage.match_questions(run, index, place, self.id_hint)
        if self.judge:
            for item in run.items:
                self.judge(item, index["questions"][item.id])
        elif not any(given.strip() for item in run.items for given in item.answers):
            for item in run.items:  # an empty column is a missing one, and scores no F1 of 0
                item.answers = []
        coverage.require_verdicts(run, place, self.drop_failed_judgments, job.partial)
        coverage.require_whole_passes(run, place)
        coverage.state_subset(run, len(index["questions"]))

    def _score(self, run: Run, questions: dict[str, IndexEntry], place: Place) -> Report:
        metrics = self.measure(run, questions, place)
        figures = summary.summarise(run, metrics, len(questions))
        add_notes(run, figures, questions, place)
        report = place.findings.report()
        report.summary = figures
        report.conditions = summary.conditions(run)
        report.outcomes = [summary.outcome(item, questions[item.id]) for item in run.items]
        return report
