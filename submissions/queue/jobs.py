"""Builds the validator's job for a submission, and looks for a release that fits it better."""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings

from leaderboard.models import Release
from leaderboard.questions.indexing import index_of
from leaderboard.releases.closing import open_releases
from leaderboard.releases.retrieval import with_same_questions
from submissions.models import Submission
from submissions.queue.child_process import ValidatorJob
from submissions.queue.failures import Failure
from validation.report import Choice, Option, Problem, Report

# A run has these problems when it was made on another release, or for another benchmark.
SIGNS_OF_ANOTHER_RELEASE = {
    "format_unknown",
    "history_message_changed",
    "history_message_undated",
    "layout_unknown",
    "no_questions",
    "question_unknown",
    "record_unknown",
    "request_changed",
    "session_missing",
}
# A file has these problems when it has retrieved ids in place of verdicts, or the reverse.
_SIGNS_OF_THE_OTHER_BOARD = {"file_retrieval", "file_unjudged", "retrieval_missing"}
MOST_TRIED = 3
FEWER = 10  # Another release matches if the run shows this many times fewer signs on it.


def job_for(submission: Submission, release: Release) -> ValidatorJob:
    run = submission.submitted_run
    # Switching the site judge off must not turn a re-run against the answers that it has taken.
    is_judged_here = bool(settings.JUDGE) or run.is_accepted
    may_lack_verdicts = release.spec.site_judging == "answers" and not run.own_result
    job = ValidatorJob(
        benchmark=release.benchmark,
        index=index_of(release),
        name=submission.file_name,
        run=submission.run,
        fields=run.field_map,
        partial=run.is_unfinished,
        declaration=release.declaration,
        quotes_release=not release.guards_gold,
        takes_unjudged=is_judged_here and may_lack_verdicts,
    )
    if run.is_accepted and release != submission.release:
        job["own_index"] = index_of(submission.release)
    return job


def release_key(release: Release) -> str:
    """Return the name by which a choice on the receipt refers to this release."""
    return f"{release.benchmark}/{release.name}"


def name_matching_release(
    report: Report, submission: Submission, validate: Callable[[ValidatorJob], Report]
) -> None:
    """If another release fits a rejected file, say so in the report and offer that release."""
    if submission.submitted_run.is_accepted:
        return
    if any(problem.code in _SIGNS_OF_THE_OTHER_BOARD for problem in report.problems):
        _offer_the_other_board(report, submission, validate)
    if not _mismatches(report):
        return
    for release in _candidates(submission.release):
        with suppress(Failure):  # The verdict stands without this advice.
            there = validate(job_for(submission, release))
            if _fits_better(there, report, release.benchmark == submission.release.benchmark):
                message = (
                    f"This run matches {release.spec.name}'s release “{release.name}”, and was "
                    f"sent to {submission.release.spec.name}'s “{submission.release.name}”."
                )
                report.problems.insert(0, Problem("release_differs", submission.file_name, message))
                option = Option(value=release_key(release), samples=[])
                report.choices = [Choice(ask="release", options=[option])]
                return


def _offer_the_other_board(
    report: Report, submission: Submission, validate: Callable[[ValidatorJob], Report]
) -> None:
    """Offer the retrieval board for a file of ids, or the answer board for a file of verdicts."""
    others = with_same_questions(submission.release).exclude(pk=submission.release.pk)
    for release in set(others) & set(open_releases()):
        with suppress(Failure):
            there = validate(job_for(submission, release) | {"run": "", "fields": {}})
            is_unfit = any(one.code in _SIGNS_OF_THE_OTHER_BOARD for one in there.problems)
            if not is_unfit and (there.status == "accepted" or there.choices):
                samples = [release.spec.description]
                option = Option(value=release_key(release), samples=samples)
                report.choices.insert(0, Choice(ask="release", options=[option]))


def _candidates(sent_to: Release) -> list[Release]:
    """Return a few other releases of this benchmark, then each other benchmark's current one."""
    others = [release for release in open_releases() if release != sent_to]
    own = [release for release in others if release.benchmark == sent_to.benchmark]
    current = [release for release in others if release.is_current and release not in own]
    demo_first = sorted(own, key=lambda other: not other.is_demo)
    return [*demo_first[:MOST_TRIED], *current]


def _fits_better(there: Report, here: Report, is_same_benchmark: bool) -> bool:
    is_readable = is_same_benchmark or bool(there.summary or there.choices)
    return is_readable and _mismatches(there) * FEWER < _mismatches(here)


def _mismatches(report: Report) -> int:
    signs = [problem for problem in report.problems if problem.code in SIGNS_OF_ANOTHER_RELEASE]
    return sum(problem.count for problem in signs)
