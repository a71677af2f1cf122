"""What the validator is asked for a submission, on its own release and perhaps on another."""

from collections.abc import Callable
from contextlib import suppress

from leaderboard.models import Release
from leaderboard.releases.choosing import installed_releases
from leaderboard.releases.indexing import index_of
from submissions.models import Submission
from submissions.queue.attempts import Failure
from submissions.queue.child_process import ValidatorJob
from validation.report import Problem, Report

# The problems that a run has when it was made on another release.
SIGNS_OF_ANOTHER_RELEASE = {
    "history_message_changed",
    "history_message_undated",
    "no_questions",
    "question_unknown",
    "record_unknown",
    "request_changed",
    "session_missing",
}
MOST_TRIED = 3
FEWER = 10  # a release matches if the run shows so many times fewer of those signs on it


def job_for(submission: Submission, release: Release) -> ValidatorJob:
    return ValidatorJob(
        benchmark=release.benchmark,
        index=index_of(release),
        name=submission.file_name,
        run=submission.run,
    )


def name_matching_release(
    report: Report, submission: Submission, validate: Callable[[ValidatorJob], Report]
) -> None:
    """Puts first among a rejection's problems that another installed release fits the file."""
    mismatches = _mismatches(report)
    if not mismatches or submission.result:
        return
    installed = installed_releases(submission.release.benchmark)
    others = [release for release in installed if release != submission.release]
    for release in sorted(others, key=lambda other: not other.is_demo)[:MOST_TRIED]:
        with suppress(Failure):  # the verdict stands without this advice
            if _mismatches(validate(job_for(submission, release))) * FEWER < mismatches:
                message = (
                    f"This run matches the release “{release.name}”, and was sent to "
                    f"“{submission.release.name}”. Submit it to “{release.name}”."
                )
                report.problems.insert(0, Problem("release_differs", submission.file_name, message))
                return


def _mismatches(report: Report) -> int:
    signs = [problem for problem in report.problems if problem.code in SIGNS_OF_ANOTHER_RELEASE]
    return sum(problem.count for problem in signs)
