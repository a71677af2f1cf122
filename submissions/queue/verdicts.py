"""Applies a validator's report to a submission's run and its results."""

import re
from dataclasses import replace

from django.conf import settings
from django.db.models import Q

from leaderboard.board_lock import expire_pages, require_board_lock
from leaderboard.models import Cohort, Judge, Release, Result, Run, Trust
from leaderboard.releases.samples import is_sample
from leaderboard.runs.listing import relist_studies
from leaderboard.runs.outcomes import store_outcomes
from leaderboard.runs.scoring import add_result, live_run, record_report, set_from_report
from leaderboard.runs.transitions import Change, allows, is_verified, make_change
from submissions.editing import SYSTEM, save_with_run
from submissions.models import Event, State, Submission
from submissions.queue.all_runs import name_by_own_field
from submissions.queue.differences import difference
from validation.report import Problem, Report
from validation.version import validator_version

# Format version 2 scored a run on a corrected release by its ids, which may have shifted.
WENT_BY_IDS = ~Q(report__has_key="followed_from")


def apply_report(submission: Submission, report: Report) -> None:
    """A first acceptance makes the result, unless the run has one. Later verdicts change it."""
    require_board_lock()
    _record_difference(submission)
    run = submission.submitted_run
    if not report.problems and _awaits_acceptance(run):
        _accept(submission, report)
    if run.is_accepted:
        _score(submission, report)
    save_with_run(submission)
    if run.own_result and report.summary:
        store_outcomes(run.own_result, report.outcomes)


def apply_rescoring(submission: Submission, release: Release, report: Report) -> None:
    """Add or renew the run's result on a corrected release. Those on other releases stay."""
    require_board_lock()
    run = submission.submitted_run
    if obstacle := why_no_rescoring(submission, release):
        SYSTEM.did(submission, f"It was not scored on {release}. {obstacle}")
        return
    if report.problems:
        for result in _results_on(run, release):
            result.is_flagged = True
        outcome = f"It could not be scored on {release}. {report.problems[0].message}"
    else:
        _discard_misplaced_judgments(submission, release, report)
        outcome = f"It fits {release}, where the site judge will score it."
    if report.summary:
        result = _record_rescored(submission, release, report)
        outcome = f"It was also scored on {release}: {result.score:.1f}%."
    save_with_run(submission)
    SYSTEM.did(submission, outcome)


def _record_rescored(submission: Submission, release: Release, report: Report) -> Result:
    run = submission.submitted_run
    result = run.result_on(release) or add_result(run, release, Trust.VALIDATED)
    if result.trust == Trust.VERIFIED and not _confirms(report, result):
        result.trust = Trust.VALIDATED
        SYSTEM.did(submission, f"Its new outcome on {release} ended its verified mark there.")
    public = without_file_name(report, submission.file_name)
    record_report(result, public, validator_version(release.spec))
    own = run.own_result
    if own and own.screen and not result.screen:  # A spot check's finding holds here too.
        result.screen = own.screen
    if own and own.is_cleared and own.screen == result.screen:
        result.is_cleared = True
    return result


def _discard_misplaced_judgments(submission: Submission, release: Release, report: Report) -> None:
    """After a scoring that went by ids, the site judge saw answers beside other questions.

    The current judge's result loses its rank until that judge has scored the run again. A retired
    judge will not score it again, so its result is deleted.
    """
    accepted = submission.attempts.filter(corrected_release=release, state=State.ACCEPTED)
    is_first_repeat = accepted.exclude(WENT_BY_IDS).count() == 1
    if not is_first_repeat or all(note.code != "questions_renumbered" for note in report.notes):
        return
    run = submission.submitted_run
    for result in _results_on(run, release):
        if Judge.objects.filter(pk=result.judge, is_current=True).exists():
            result.is_flagged = True
        elif result.judge:
            run.all_results.remove(result)
            result.delete()
            relist_studies(Cohort.objects.filter(pk=result.cohort_id))
            expire_pages()
            SYSTEM.did(submission, f"A retired judge's wrong result on {release} was deleted.")


def _results_on(run: Run, release: Release) -> list[Result]:
    return [result for result in run.all_results if result.release_id == release.pk]


def why_no_rescoring(submission: Submission, release: Release) -> str:
    """Return why the stored file cannot be scored on this release, or an empty string."""
    run = submission.submitted_run
    if release.benchmark != run.release.benchmark or not release.installed_at:
        return "That is not an installed release of its benchmark."
    if release.is_synthetic != run.release.is_synthetic:
        return "Synthetic results never mix with real ones."
    before, after = run.release.spec.maximum_score, release.spec.maximum_score
    if before and after and before != after:
        return f"Its scores are out of {before:g}, and that release's are out of {after:g}."
    others = [run.release, *(each.release for each in run.all_results if each.release != release)]
    if any(other.board_id == release.board_id for other in others):
        return "It has a result on that release's board already."
    if not run.main_result or run.main_result.is_flagged or not allows(Change.EDIT, run):
        return "It has no result, or is flagged, withdrawn or removed."
    if not run.own_result and not settings.JUDGE:
        return "It has no verdicts of its own, and this site has no judge at present."
    if not submission.has_archive:
        return "Its archive is not here."
    if not _results_on(run, release) and live_run(release, run):
        return "The same run has been submitted to that release."
    return ""


def _record_difference(submission: Submission) -> None:
    """Add what a re-run changed to the timeline, unless a choice on the receipt caused it."""
    own_attempts = submission.attempts.filter(corrected_release=None)
    reported = [(each.report, each.due_at) for each in own_attempts if each.report]
    if len(reported) < 2:
        return
    (before, queued_before), (after, _) = reported[-2:]
    since = submission.events.filter(at__gt=queued_before)
    is_rerun = submission.result or since.exclude(actor__in=("", Event.SYSTEM)).exists()
    if is_rerun and (change := difference(before, after)):
        text = f"A new validation differs: {change}."
        submission.events.create(actor=Event.SYSTEM, text=text, tells_of_change=True)


def _awaits_acceptance(run: Run) -> bool:
    """Return whether to accept the run. A duplicate stays one, even if its original has gone."""
    return not run.is_accepted and allows(Change.ACCEPT, run)


def _accept(submission: Submission, report: Report) -> None:
    run = submission.submitted_run
    name_by_own_field(submission, report)
    run.is_sample = is_sample(submission.release, submission.sha256)
    evidence = Run(
        archive_sha256=submission.sha256,
        key_in_archive=report.run,
        content_sha256=report.content_sha256,
    )
    original = None if run.is_sample or run.kept_private else live_run(submission.release, evidence)
    if original and not _is_another_perfect_run(submission, original, report):
        run.copy_of = original
        run.duplicate_of = original.result_on(submission.release) or original.main_result
        return
    run.archive_sha256 = submission.sha256
    run.key_in_archive = report.run
    run.content_sha256 = report.content_sha256
    make_change(Change.ACCEPT, run)


def _is_another_perfect_run(submission: Submission, original: Run, report: Report) -> bool:
    """Return whether another system matched the gold exactly too, and so is no duplicate."""
    summary = report.summary
    if summary is None or "screen" in summary or submission.release.spec.has_recorded_scores:
        return False
    is_perfect = summary["score"] == 100
    is_other = submission.submitted_run.memory_key != original.memory_key and original.is_public
    return is_perfect and is_other and original.archive_sha256 != submission.sha256


def _score(submission: Submission, report: Report) -> None:
    """Update the run's results. A file of answers alone gets none until it is judged here."""
    run = submission.submitted_run
    if not report.problems:
        run.content_sha256 = report.content_sha256
        run.answers_sha256 = report.answers_sha256
    for result in run.all_results:
        result.is_flagged = bool(report.problems)
    own = run.own_result
    if own and is_verified(run) and not _confirms(report, own):
        make_change(Change.UNVERIFY, run)
        SYSTEM.did(submission, "The new validation's outcome ended its verified mark.")
    if own or report.summary:
        result = own or add_result(run, submission.release, Trust.VALIDATED)
        public = without_file_name(report, submission.file_name)
        set_from_report(result, public, validator_version(result.release.spec))


def _confirms(report: Report, result: Result) -> bool:
    """Return whether the report says what the maintainer who verified the result saw."""
    if not report.summary:
        return False
    same_score = round(report.summary["score"], 6) == round(result.score, 6)
    same_items = report.summary["items"] == result.items
    return same_score and same_items and report.conditions == result.observed


def without_file_name(report: Report, file_name: str) -> Report:
    """Take the uploaded file's private name out of the report's notes, which become public."""
    return replace(report, notes=[_without_name(note, file_name) for note in report.notes])


def _without_name(note: Problem, file_name: str) -> Problem:
    unpacked = re.escape(file_name.removesuffix(".gz"))
    name = re.compile(rf"(?<![\w.-]){unpacked}(\.gz)?(?![\w-])")
    # A name with no dot may be an ordinary word of the message.
    message = name.sub("the file", note.message) if "." in file_name else note.message
    examples = [name.sub("the file", where) for where in note.examples]
    return replace(note, where=name.sub("the file", note.where), message=message, examples=examples)
