"""Attach a public result file, as evidence, to the published row whose score it reproduces."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import IO

from django.conf import settings

from leaderboard.board_lock import expire_pages
from leaderboard.models import Release, Result, Run, Screening, Trust, Visibility
from leaderboard.questions.indexing import index_of
from leaderboard.questions.known_errors import set_score_without_errors
from leaderboard.refusals import Refusal, not_possible
from leaderboard.runs.detaching import PUBLISHED, Figures, drop_evidence
from leaderboard.runs.outcomes import store_outcomes
from leaderboard.runs.saving import editing_run
from leaderboard.runs.scoring import record_report
from leaderboard.runs.transitions import Change, make_change
from validation.benchmark import Job
from validation.report import Report, Summary
from validation.text import counted, printable
from validation.version import validator_version

LONGEST_SOURCE = 1000
FLOAT_ERROR = 1e-9


@dataclass(frozen=True)
class PublicFile:
    content: IO[bytes]
    name: str
    source: str  # where it is published
    run: str = ""  # which of its runs, if it holds several
    fields: Mapping[str, str] = field(default_factory=dict)  # as in a `Job`


class FileRejected(Refusal):
    def __init__(self, report: Report) -> None:
        message = "The validator rejects the file, so it was not attached."
        super().__init__(422, "file_rejected", message, report.problems)
        self.report = report


def why_nothing_attaches(result: Result) -> str:
    """Return why no evidence can be attached to the result, or an empty string if it can."""
    if result.scored_run.is_uploaded:
        return "It is an upload, which has its own evidence."
    if result.scored_run.visibility == Visibility.REMOVED:
        return "A maintainer has removed the row. Restore it first."
    if not result.release.installed_at:
        return f"The row's release, {result.release}, is not installed. Install it first."
    return ""


def attach_file(result: Result, file: PublicFile) -> Result:
    """Attach the file in place of any earlier one and return the result, or raise `Refusal`."""
    source = printable(" ".join(file.source.split()), LONGEST_SOURCE)
    if not source:
        raise not_possible("Say where the file is published: the row will name that source.")
    _require_open(result)
    report = _validate(result.release, file)
    if report.summary is None:
        raise FileRejected(report)
    with editing_run(result.scored_run_id) as run:
        stored = next(each for each in run.all_results if each.pk == result.pk)
        _require_open(stored)
        if stored.release.sha256 != result.release.sha256:
            raise not_possible("The release was replaced meanwhile. Try again.")
        _require_same_figure(Figures.published_for(stored), report.summary, stored.release)
        drop_evidence(run)
        name_source(run, source)
        run.content_sha256 = report.content_sha256
        run.answers_sha256 = report.answers_sha256
        if stored.trust == Trust.OFFICIAL:
            set_score_without_errors(stored, report.outcomes)
            store_outcomes(stored, report.outcomes)
        else:
            _rescore(stored, report)
    return stored


def accept_verdicts(result: Result, seen: str) -> None:
    """Accept a suspect file's verdicts. `seen` is the hash of the file the maintainer read."""
    with editing_run(result.scored_run_id) as run:
        if run.content_sha256 != seen:
            raise not_possible("The row's evidence has changed since you opened this page.")
        make_change(Change.CLEAR, run)


def name_source(run: Run, source: str) -> None:
    """Record where the evidence was published, and let everyone read it here too."""
    run.evidence_source = source
    run.evidence_public = True
    expire_pages()


def _require_open(result: Result) -> None:
    if obstacle := why_nothing_attaches(result):
        raise not_possible(obstacle)


def _validate(release: Release, file: PublicFile) -> Report:
    job = Job(index_of(release), file.name, settings.LIMITS, run=file.run, fields=file.fields)
    return release.spec.engine().validate(file.content, job)


def _require_same_figure(published: Figures, found: Summary, release: Release) -> None:
    decimals = _decimals(published.score)
    is_count = "passes" in published.summary
    rounding = 0 if is_count else 10**-decimals / 2
    is_close = abs(found["score"] - published.score) <= rounding + FLOAT_ERROR
    if is_close and found["items"] == published.items:
        return
    shown = 2 if is_count else min(decimals, 6)
    noun = release.spec.item_noun
    raise not_possible(
        f"The file gives {found['score']:.{max(shown, 2)}f}% on {counted(found['items'], noun)}, "
        f"and the published figure is {published.score:.{shown}f}% on "
        f"{counted(published.items, noun)}. It was not attached."
    )


def _decimals(score: float) -> int:
    """Count the score's decimals, but at least one, since 74 and 74.0 are stored alike."""
    _, _, decimals = format(Decimal(repr(score)), "f").partition(".")
    return max(len(decimals), 1)


def _rescore(result: Result, report: Report) -> None:
    """Score the result from the report, but keep its published conditions, cost and latency."""
    published = Figures.shown_by(result)
    kept = {name: getattr(result, name) for name in ("cost", "median_latency", "p95_latency")}
    result.trust = Trust.VALIDATED
    unconditioned = replace(report, conditions=result.observed)
    record_report(result, unconditioned, validator_version(result.release.spec))
    result.is_cleared = result.screen == Screening.SKIPPED  # a maintainer has chosen this file
    for name, value in kept.items():
        setattr(result, name, value)
    result.is_ceiling = result.is_ceiling or published.is_ceiling
    result.summary = {**result.summary, PUBLISHED: asdict(published)}
