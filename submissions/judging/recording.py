"""Ends a judging and changes the board in one transaction, if it is still wanted and leased."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.board_lock import board_locked
from leaderboard.runs.rejudging import record_rejudged, record_spot_check
from leaderboard.runs.saving import editing_run
from submissions.editing import SYSTEM
from submissions.judging import transitions
from submissions.judging.eligibility import wanted_judgings
from submissions.judging.flags import note_on
from submissions.judging.sampling import spot_check
from submissions.models import Judging
from submissions.queue.verdicts import without_file_name
from validation.report import JudgeCase, Report
from validation.version import validator_version

log = logging.getLogger(__name__)


@contextmanager
def _finishing(judging: Judging) -> Iterator[bool]:
    """Yield whether to store the result. The board's lock keeps the run's visibility fixed."""
    with board_locked():
        if wanted_judgings().filter(pk=judging.pk).exists():
            yield transitions.finish(judging)
        else:
            transitions.put_back(judging)
            yield False


def record_score(judging: Judging, report: Report, cases: list[JudgeCase]) -> None:
    """Store the site judge's result, from a report that was scored by its verdicts."""
    submission = judging.submission
    release = judging.release
    report = without_file_name(report, submission.file_name)
    if flag := note_on(cases):
        report.notes.append(flag)
    validator = validator_version(release.spec)
    with _finishing(judging) as is_ours:
        if is_ours:
            with editing_run(submission.submitted_run_id) as run:
                result = record_rejudged(run, release, judging.judge, report, validator)
            _tell(judging, f"The site judge scored it {result.score:.1f}% on {release}.")


def record_sample(judging: Judging, answered: list[tuple[JudgeCase, bool]]) -> None:
    check = spot_check(judging.judge_id, answered)
    with _finishing(judging) as is_ours:
        if is_ours:
            with editing_run(judging.submission.submitted_run_id) as run:
                if result := run.result_on(judging.release):
                    record_spot_check(result, check)
            agreement = f"{check['agreed']:,} of {check['asked']:,}"
            _tell(judging, f"The site judge agreed with {agreement} recorded verdicts.")


def record_nothing(judging: Judging) -> None:
    """Finish the judging of a run that has nothing to judge."""
    transitions.finish(judging)


def _tell(judging: Judging, text: str) -> None:
    SYSTEM.did(judging.submission, text)
    log.info("%s done: %s", transitions.named(judging), text)
