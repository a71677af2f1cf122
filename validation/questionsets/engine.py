"""Validating a run of any question set: find its layout, hold its items against the release, score them."""

import hashlib
import math
import statistics
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from validation import benchmark
from validation.benchmark import Index, Job
from validation.findings import Fault, Findings, Overwhelmed, Place
from validation.limits import Limits
from validation.questionsets.documents import Document, check_container, read_documents
from validation.questionsets.model import Item, Layout, Question, Reading, Run, score_of
from validation.questionsets.release import Release
from validation.report import ItemOutcome, Line, Report, Summary
from validation.text import listing, printable, show

Metrics = dict[str, float | None]


@dataclass(frozen=True)
class QuestionSet:
    """An `Engine`, made from what is particular to one benchmark.

    `read_questions` gives an index with `questions` by id, and perhaps `aliases` of ids and `unscored` ids.
    `measure` gets a run whose items are all known and judged, each once. It may add to the run's conditions.
    """

    read_questions: Callable[[list[tuple[Path, Document]]], Index]
    layouts: tuple[Layout, ...]
    measure: Callable[[Run, dict[str, Question], Place], Metrics]
    id_hint: str
    judge: Callable[[Item, Question], None] | None = None  # where verdicts are ours to give
    folder_pattern: str = ""  # where a release may be a folder of files
    drop_failed_judgments: bool = False

    def identify(self, path: Path) -> tuple[str, list[Path]]:
        return Release.at(path, self.folder_pattern).sha256(), []

    def compile_release(self, path: Path) -> Index:
        return Release.at(path, self.folder_pattern).compile(self.read_questions)

    def release_files(self, path: Path) -> dict[str, Path]:
        return Release.at(path, self.folder_pattern).packed_names()

    def compile_unpacked(self, folder: Path) -> tuple[str, Index]:
        release = Release.unpacked(folder)
        return release.sha256(), release.compile(self.read_questions)

    def questions(self, index: Index) -> list[benchmark.Question]:
        return [
            benchmark.Question(key, entry["group"], entry["shown"], entry["gold_shown"])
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
                layout, key, run = self._read(file, job, findings)
                self._check_items(run, job.index, place)
            except Fault as fault:
                place.fault(fault)
        job.progress(1)
        if findings.problems:
            return findings.report()
        questions = job.index["questions"]
        metrics = self.measure(run, questions, place)
        summary = _summarise(run, metrics, len(questions))
        _note_oddities(run, summary, questions, place)
        report = findings.report()
        report.summary, report.run, report.evidence = summary, key, {"Layout": layout.name}
        report.conditions = {
            name: [_condition(one) for one in ([value] if isinstance(value, str) else value)][:20]
            for name, value in run.conditions.items()
            if value and isinstance(value, str | tuple)
        }
        report.outcomes = [_outcome(item, questions[item.id]) for item in run.items]
        return report

    def _read(self, file: IO[bytes], job: Job, findings: Findings) -> tuple[Layout, str, Run]:
        documents, unread = read_documents(file, job.name, job.limits)
        layouts = (
            next((layout for layout in self.layouts if layout.recognises(doc)), None)
            for doc in documents
        )
        known = {
            doc.name: (doc, layout)
            for doc, layout in zip(documents, layouts, strict=True)
            if layout
        }
        if not known:
            raise unread[0] if unread else _unknown_layout(documents, self.layouts)
        # Answers without verdicts are a companion to another file, where there is one.
        known = {
            name: pair for name, pair in known.items() if not pair[1].name.startswith("unjudged")
        } or known
        name = next(
            (name for name in known if len(known) == 1 or f"{job.run}:".startswith(f"{name}:")),
            None,
        )
        if name is None:
            raise _which_run(job.run, known)
        (document, layout), prefix = known[name], f"{name}:" * (len(known) > 1)
        chosen = [prefix.removesuffix(":")]

        def choose(keys: Iterable[str]) -> str:
            runs = {prefix + key: key for key in keys}
            if len(runs) <= 1 and (job.run in (*runs, chosen[0])):
                return next(iter(runs.values()), "")
            if job.run not in runs:
                raise _which_run(job.run, runs)
            chosen[0] = job.run
            return runs[job.run]

        others = [other for other in documents if other is not document]
        run = layout.read(Reading(document, others, job.index, findings, choose))
        return layout, printable(chosen[0]), run

    def _check_items(self, run: Run, index: Index, place: Place) -> None:
        """Leaves the run with its scored items, under their own ids and in the release's order."""
        questions, aliases, unscored = index["questions"], index["aliases"], set(index["unscored"])
        found: dict[str, Item] = {}

        def problem(code: str, message: str) -> None:
            place.findings.at(f"questions/{printable(item.id, 80)}").problem(code, message)

        for item in run.items:
            item.id = aliases.get(item.id, item.id)
            if item.id in unscored:
                message = "Questions outside the benchmark's usual score are in the file, and were left out."
                place.findings.at(f"questions/{item.id}").note("questions_left_out", message)
            elif item.id not in questions:
                problem(
                    "question_unknown", f"The release has no question with this id. {self.id_hint}"
                )
            elif found.setdefault(item.id, item) is not item:
                problem(
                    "question_repeated",
                    "This question is judged twice; once is expected. Keep the run's own row.",
                )
            elif self.judge:
                self.judge(item, questions[item.id])
        run.items = [found[key] for key in questions if key in found]
        if len(found) < len(questions):
            digest = hashlib.sha256(repr(sorted(found)).encode()).hexdigest()[:8]
            run.conditions["questions"] = (
                f"{len(found):,} of {len(questions):,} questions (set {digest})"
            )
        if not found and place.findings.problems:
            place.problem(
                "no_questions",
                "No row is a question of this release. Are the benchmark and release right?",
            )
        unjudged = [item for item in run.items if not item.scores]
        if found and len(unjudged) == len(found):
            raise Fault(
                "file_unjudged",
                "No row has a verdict. Run the benchmark's judge, and send the file that it writes.",
            )
        for item in unjudged:
            if self.drop_failed_judgments:
                message = "Its judgment failed, so it is left out of the score."
                place.findings.at(f"questions/{item.id}").note("judgment_failed", message)
                run.conditions["failed_judgments"] = "left out"
            else:
                problem(
                    "question_unjudged",
                    "It has no verdict, though others do. Judge it, or leave its row out.",
                )
        run.items = [item for item in run.items if item.scores]
        for item in run.items:
            if len(item.scores) != len(run.items[0].scores):
                message = f"It has {len(item.scores)} verdicts where the first question has {len(run.items[0].scores)}."
                problem(
                    "pass_missing", f"{message} Every pass needs every question: finish the run."
                )
        if not run.items and not place.findings.problems:
            raise Fault(
                "no_questions", "The file has no row for a scored question. Export the run again."
            )


def _condition(value: str) -> str:
    """Short enough for a label, yet still apart from any other value."""
    value = printable(value.strip(), 100_000)
    return (
        value
        if len(value) <= 100
        else f"{value[:80]}… ({hashlib.sha256(value.encode()).hexdigest()[:8]})"
    )


def _unknown_layout(documents: list[Document], layouts: tuple[Layout, ...]) -> Fault:
    first: Any = next(
        (doc.fields or doc.rows[0] for doc in documents if doc.fields or doc.rows), None
    )
    found = (
        f"It has the keys {listing(first)}"
        if isinstance(first, dict)
        else "It has no rows with keys"
    )
    names = ", ".join(layout.name for layout in layouts if not layout.name.startswith("unjudged"))
    message = f"The file is in no layout known for this benchmark ({names}). {found}."
    return Fault(
        "layout_unknown",
        f"{message} Check the benchmark, or write CSV with id, answer and verdict.",
    )


def _which_run(asked: str, choices: Iterable[str]) -> Fault:
    found = f"The file has no run called {show(asked)}" if asked else "The file holds several runs"
    return Fault(
        "run_unclear",
        f"{found}. Pick one with --run, or the form's Run field: {listing(choices, 30)}.",
    )


def _summarise(run: Run, metrics: Metrics, total: int) -> Summary:
    count = len(run.items)
    by_pass = list(zip(*(item.scores for item in run.items), strict=True))
    passes = [100 * math.fsum(scores) / count for scores in by_pass]
    if len(passes) > 1:
        spread = (
            ("judge_deviation", statistics.pstdev)
            if run.judge_repeats
            else ("deviation", statistics.stdev)
        )
        metrics[spread[0]] = spread[1](passes)
    summary: Summary = {
        "score": math.fsum(passes) / len(passes),
        "items": count,
        "metrics": {key: value for key, value in metrics.items() if value is not None},
        "questions": total,
        "pass_scores": passes,
        "ceiling": run.ceiling,
        **run.figures,
    }
    if len(by_pass) == 1 and {0, 1}.issuperset(by_pass[0]):
        summary["passes"] = by_pass[0].count(1)
    return summary


def _note_oddities(
    run: Run, summary: Summary, questions: dict[str, Question], place: Place
) -> None:
    score, count = summary["score"], summary["items"]
    if "questions" in run.conditions:
        place.note(
            "subset",
            f"The run covers {count:,} of {len(questions):,} questions, so it never ranks with full runs.",
        )
    if type(run.claimed) in (int, float) and not _agrees(run.claimed, run.claimed_scale, score):
        claim = f"{show(run.claimed)} of {run.claimed_scale}"
        place.note(
            "summary_differs",
            f"The file's own summary says {claim}, but its rows give {score:.2f}%. The rows count.",
        )
    if type(run.claimed_items) is int and run.claimed_items != count:
        message = f"The file's own summary counts {show(run.claimed_items)} questions, but {count:,} are scored."
        place.note("summary_differs", message, "items")
    if run.merged:
        place.note(
            "rows_merged", f"The file says that {run.merged:,} of its rows come from another run."
        )
    if run.ceiling:
        place.note(
            "ceiling",
            "The reader was handed the right evidence, so this is a ceiling and has no rank.",
        )
    if all(
        item.answers and all(a.strip() in questions[item.id]["gold"] for a in item.answers)
        for item in run.items
    ):
        place.note("answers_verbatim", "Every answer is the gold text, word for word.")


def _agrees(claimed: float, scale: int, score: float) -> bool:
    """Allows for the rounding that the claim shows, down to whole percent."""
    if not 0 <= claimed <= scale:
        return False
    last_digit = 100 / scale / 10 ** len(repr(float(claimed)).partition(".")[2].rstrip("0"))
    return abs(100 * claimed / scale - score) <= min(0.5, last_digit / 2) + 0.006


def _outcome(item: Item, question: Question) -> ItemOutcome:
    score = score_of(item)
    lines = [Line("Question", question["shown"])]
    if question["gold_shown"]:
        lines.append(Line("Gold", question["gold_shown"]))
    for given in item.answers[:5]:
        lines.append(Line("Answer", printable(given, 1000)))
    if item.reason:
        lines.append(Line("Reason", printable(item.reason, 1000)))
    failure = (
        ""
        if score == 1
        else item.extra.get("failure") or ("Partly right" if score else "Judge said no")
    )
    return ItemOutcome(item.id, question["group"], score, failure, lines)
