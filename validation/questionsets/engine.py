"""This module validates a run of any question set: it reads, matches and scores the run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from validation.benchmark import Index, Job, Question
from validation.findings import Fault, Findings, Overwhelmed, Place, Unclear
from validation.limits import Limits
from validation.questionsets import coverage, decisions, hashes, judging, summary
from validation.questionsets.content.catalogue import RowTest
from validation.questionsets.content.facts import says_oracle
from validation.questionsets.corrections import compare_releases
from validation.questionsets.documents import check_container
from validation.questionsets.index import IndexEntry
from validation.questionsets.notes import Oracle, add_notes, note_oracle, note_unjudged
from validation.questionsets.rates import Metrics, score_of
from validation.questionsets.reading import Layout
from validation.questionsets.recorded.reading import add_recorded
from validation.questionsets.recorded.retrieved import Unit
from validation.questionsets.recorded.usage import median_answer_words
from validation.questionsets.release import QuestionFiles, Release
from validation.questionsets.run import Item, Run
from validation.questionsets.run_selection import Upload
from validation.questionsets.screen.screening import screen, screen_answers
from validation.report import Report, Screen
from validation.statistics import effective_items
from validation.text import printable

_SITE_JUDGE = "A site that has a judge of its own takes the file as it is, and scores it."


@dataclass(frozen=True)
class QuestionSet:
    """A question set is an `Engine` that is made from what is particular to one benchmark."""

    read_questions: Callable[[QuestionFiles], Index]  # `index.py` describes what this returns.
    layouts: tuple[Layout, ...]  # A document is read in the first layout that recognises it.
    # This gets a run whose items are known, judged and unique. It may add to the run's conditions.
    measure: Callable[[Run, dict[str, IndexEntry], Place], Metrics]
    id_hint: str
    # This scores answers that need no judge.
    judge: Callable[[Item, IndexEntry], None] | None = None
    folder_pattern: str = ""  # This finds the question files, if a release may be a folder.
    drop_failed_judgments: bool = False
    # If so, a file in none of the layouts is read by its content, with verdicts of right or wrong.
    by_content: bool = False
    oracle: Oracle | None = None
    graded: bool = False  # If so, the recorded verdicts are grades, and not right or wrong.
    kind_of: judging.KindOf | None = None  # This says which judging rules a question has.
    # This returns what `judge` reads beside an item's answers, as JSON values for the run's hash.
    also_scored: Callable[[Item], Any] = lambda item: []
    # This tells whether a flattened row says that its question is one that the score leaves out.
    # It decides between a scored and an unscored question that have the same wording.
    says_unscored: RowTest | None = field(default=None, kw_only=True)
    # These say what a retrieved id can stand for, finest first, if the index lists evidence.
    evidence_units: tuple[Unit, ...] = field(default=(), kw_only=True)
    answers_are_ids: bool = field(default=False, kw_only=True)  # If so, they have no word count.
    retrieval_key: str = field(default="", kw_only=True)  # This benchmark scores retrieved ids.
    # If this is set, a file that is read by its content has scores from 0 up to it.
    maximum_score: float | None = field(default=None, kw_only=True)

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

    @property
    def _suits_site_judge(self) -> bool:
        return not (self.judge or self.graded or self.maximum_score)

    def validate(self, file: IO[bytes], job: Job) -> Report:
        job = self._adapted(job)
        findings = Findings(job.limits)
        place = findings.at(job.name)
        report = None
        with suppress(Overwhelmed):
            try:
                report = self._validate(file, job, place)
            except Fault as fault:
                place.fault(self._with_advice(fault, job))
        job.progress(1)
        return report or findings.report()

    def _adapted(self, job: Job) -> Job:
        if job.dropped:
            job = replace(
                job, index=job.index | {"unscored": [*job.index["unscored"], *job.dropped]}
            )
        if not self._suits_site_judge:
            by_answers = self.by_content and self.judge is not None
            job = replace(job, takes_unjudged=by_answers, ignores_verdicts=by_answers)
            return replace(job, wants_cases=False, verdicts=None, maximum_score=self.maximum_score)
        return replace(job, takes_unjudged=job.takes_unjudged or job.verdicts is not None)

    def _with_advice(self, fault: Fault, job: Job) -> Fault:
        is_alike = isinstance(fault, Unclear) and fault.choice["ask"] == "alike_verdicts"
        lacks_verdicts = fault.code == "file_unjudged" and not is_alike
        if lacks_verdicts and self._suits_site_judge and not job.takes_unjudged:
            fault.message += f" {_SITE_JUDGE}"
        if fault.code == "file_retrieval" and self.retrieval_key:
            fault.message += f" Or have its recall scored, with --benchmark {self.retrieval_key}."
        return fault

    def _validate(self, file: IO[bytes], job: Job, place: Place) -> Report | None:
        """Return the report of an accepted run, or None if there are problems."""
        findings = place.findings
        questions = job.index["questions"]
        name, run = self._read(file, job, place)
        answers_sha256 = hashes.answers_hash(run, job.index)
        self._check(run, job, place)
        if findings.problems:
            return None
        add_recorded(run, job, () if self.answers_are_ids else self.evidence_units)
        recorded = self.also_scored if self.judge else hashes.recorded_verdicts
        content_sha256 = hashes.content_hash(run, job.index, recorded)
        cases = judging.cases(run, questions, self.kind_of) if job.wants_cases else []
        if job.verdicts is not None:
            judging.replace_verdicts(run, job.verdicts, findings)
            if findings.problems:
                return None
        if self.oracle:
            run.mentions_oracle |= says_oracle(job.name)
            note_oracle(run, self.oracle, place)
        if run.items[0].scores:
            report = self._score(run, job, place)
        else:
            report = self._accept_unjudged(run, questions, place)
        report.run = printable(name)
        report.conditions = summary.conditions(run)
        report.evidence = run.evidence
        report.evidence.setdefault("Sample row", summary.sample_row(run.items[0]))
        report.content_sha256 = content_sha256
        report.answers_sha256 = answers_sha256
        report.cases = cases
        return report

    def _read(self, file: IO[bytes], job: Job, place: Place) -> tuple[str, Run]:
        """Read the run against the release that it was made on, and then follow any correction."""
        own_job = replace(job, index=job.own_index or job.index)
        decisions.check_answers(job.fields)
        units = self.evidence_units if self.answers_are_ids else ()
        upload = Upload(file, own_job, self.layouts, self.by_content, self.says_unscored, units)
        name, run = upload.read(place.findings)
        if system := upload.system_of(name):
            run.evidence["System"] = system
        decisions.settle_repeated_rows(run, own_job.index, job, place.findings)
        coverage.match_questions(run, own_job.index, place, self.id_hint)
        if job.own_index:
            for item in run.items:
                item.as_asked = job.own_index["questions"].get(item.id, {})
            correction = compare_releases(self.questions(job.own_index), self.questions(job.index))
            coverage.follow_correction(run, correction, job.index, place)
        return name, run

    def _check(self, run: Run, job: Job, place: Place) -> None:
        questions = job.index["questions"]
        has_answers = judging.has_answers(run)
        if job.ignores_verdicts and run.items and not has_answers:
            raise Fault(
                "answers_missing",
                "No row has an answer, and this benchmark's score is worked out from the answers. "
                "Add them, or name their field with --map answer=FIELD.",
            )
        if self.judge:
            for item in run.items:
                self.judge(item, questions[item.id])
        elif not has_answers:
            for item in run.items:  # An empty column counts as missing, and not as an F1 of 0.
                item.answers = []
        if self._suits_site_judge:
            decisions.drop_ignored_verdicts(run, job)
        has_verdicts = any(item.scores for item in run.items)
        if has_verdicts or not (job.takes_unjudged and has_answers):
            self._check_verdicts(run, job, place)
        coverage.state_subset(run, len(questions))

    def _check_verdicts(self, run: Run, job: Job, place: Place) -> None:
        findings = place.findings
        takes_decisions = self._suits_site_judge or self.maximum_score
        may_ask = takes_decisions and any(item.scores for item in run.items)
        if may_ask:
            decisions.settle_blank_verdicts(run, job, findings)
        rows = run.items
        coverage.require_verdicts(run, place, self.drop_failed_judgments, job.partial)
        coverage.require_whole_passes(run, place)
        if may_ask:
            decisions.offer_blanks_as_wrong(rows, findings)
        # The site judge reads a run that has been accepted, and its verdicts replace these.
        is_for_site_judge = job.wants_cases or job.verdicts is not None
        if may_ask and not is_for_site_judge and not findings.problems:
            decisions.question_alike_verdicts(run, rows, job, place)

    def _score(self, run: Run, job: Job, place: Place) -> Report:
        questions = job.index["questions"]
        metrics = self.measure(run, questions, place)
        figures = summary.summarise(run, metrics, len(questions))
        if not self.answers_are_ids and (words := median_answer_words(run.items)) is not None:
            figures["median_answer_words"] = words
        add_notes(run, figures, questions, place)
        if self.maximum_score:
            figures["effective_items"] = effective_items(list(map(score_of, run.items)))
            decisions.note_scale(job, place)
        elif run.rated or not self.judge:
            figures["screen"] = self._screen(run, job, place)
        report = place.findings.report()
        report.summary = figures
        report.outcomes = [summary.outcome(item, questions[item.id]) for item in run.items]
        return report

    def _screen(self, run: Run, job: Job, place: Place) -> Screen:
        if run.rated:  # Its answers are lists of records, with no text to compare.
            return {"status": "skipped"}
        questions = job.index["questions"]
        check = screen if job.verdicts is None else screen_answers
        return check(judging.cases(run, questions, self.kind_of), questions, place)

    def _accept_unjudged(self, run: Run, questions: dict[str, IndexEntry], place: Place) -> Report:
        judging.forget_judging(run)
        # Measuring adds to the run's conditions, which must be the same once it is judged.
        stand_ins = [replace(item, scores=[0.0]) for item in run.items]
        self.measure(replace(run, items=stand_ins), questions, place)
        note_unjudged(place)
        screen_answers(judging.cases(run, questions, self.kind_of), questions, place)
        add_notes(run, None, questions, place)
        return place.findings.report()
