"""A submitter answers what the validator could not tell, and the file is validated again."""

from collections.abc import Mapping

from leaderboard.cohorts.aliases import Names
from leaderboard.models import Release, Vocabulary
from leaderboard.refusals import not_possible
from leaderboard.releases.closing import open_releases
from leaderboard.runs.transitions import OWNERS
from submissions.actions.by_submitter import require_room_for_a_change
from submissions.editing import SUBMITTER, editing
from submissions.models import State, Submission, Upload
from submissions.queue import all_runs, attempts
from submissions.queue.jobs import release_key
from submissions.status import MOST_ATTEMPTS, latest_report, open_choices
from validation.text import show

RELEASE = "release"
RUN = "run"
PARTIAL = "partial"
_ALL_RUNS = "all_runs"


def why_no_choice(submission: Submission) -> str:
    """Return why the stored file cannot be read another way, or an empty string if it can."""
    if submission.submitted_run.is_accepted or submission.submitted_run.copy_of_id:
        return "It has been accepted. To read the file another way, withdraw it and submit again."
    if submission.status != State.REJECTED or submission.submitted_run.visibility not in OWNERS:
        return "It is not waiting for a choice."
    if not submission.has_archive:
        return "Its file is no longer kept. Submit it again."
    if len(submission.history) >= MOST_ATTEMPTS:
        return f"It has been validated {MOST_ATTEMPTS} times. Submit it again."
    return ""


def other_releases(submission: Submission) -> dict[str, Release]:
    """Return the other releases that the file can be sent to, by `release_key`."""
    return {release_key(each): each for each in open_releases() if each != submission.release}


def has_choices_to_undo(submission: Submission) -> bool:
    run = submission.submitted_run
    return bool(submission.run or run.field_map or run.is_unfinished)


def choose(submission: Submission, answers: Mapping[str, str]) -> None:
    """Apply the answers, which map each question to an offered option, and validate again."""
    if not answers:
        raise not_possible("Choose one of the options.")
    if _ALL_RUNS in answers:
        _choose_all_runs(submission)
        return
    with editing(submission) as fresh:
        _require_choice(fresh)
        for ask, value in answers.items():
            _apply(fresh, ask, value)
            SUBMITTER.did(fresh, f"Chose {show(value, 200)} for “{ask}”.")
        attempts.queue(fresh)


def _choose_all_runs(submission: Submission) -> None:
    """Score every system in the file. A client may ask for this while it is still uploading."""
    with editing(submission) as fresh:
        if fresh.upload == Upload.UPLOADING:
            fresh.all_runs = True
            fresh.submitted_run.memory = all_runs.name_by_file(fresh.file_name)
        if fresh.all_runs and fresh.status != State.REJECTED:  # Asking twice is harmless.
            return
        _require_choice(fresh)
        choices = open_choices(latest_report(fresh))
        keys = all_runs.runs_to_split(fresh, choices)
        if not keys:
            too_few = "The file does not hold two or more runs that are still to be scored."
            raise not_possible(all_runs.why_too_many(choices) or too_few)
        SUBMITTER.did(fresh, f"Chose to score all {len(keys)} runs.")
        for each in all_runs.split(fresh, keys):
            attempts.queue(each)


def undo_choices(submission: Submission) -> None:
    """Take back every choice, since a wrong one may lead to a rejection that offers no other."""
    with editing(submission) as fresh:
        _require_choice(fresh)
        _forget_choices(fresh)
        SUBMITTER.did(fresh, "Took back the choices of how to read the file.")
        attempts.queue(fresh)


def _require_choice(submission: Submission) -> None:
    if obstacle := why_no_choice(submission):
        raise not_possible(obstacle)
    require_room_for_a_change(submission)


def _apply(submission: Submission, ask: str, value: str) -> None:
    if ask == RELEASE:
        _move(submission, other_releases(submission).get(value))
    elif value not in _offered(submission, ask):
        raise not_possible(f"{show(value)} is not among the choices any more. Choose again.")
    elif ask == RUN:
        submission.run = value
    elif ask == PARTIAL:
        submission.submitted_run.is_unfinished = True
    else:
        submission.submitted_run.field_map[ask] = value


def _offered(submission: Submission, ask: str) -> list[str]:
    choices = [each for each in open_choices(latest_report(submission)) if each["ask"] == ask]
    return [option["value"] for choice in choices for option in choice["options"]]


def _move(submission: Submission, release: Release | None) -> None:
    if release is None:
        raise not_possible("That release does not take uploads, or is the one that it was sent to.")
    run = submission.submitted_run
    if release.benchmark != submission.release.benchmark:
        _forget_choices(submission)
        _drop_benchmarks_conditions(submission, release)
    if submission.replaces and submission.replaces.release.board_id != release.board_id:
        submission.replaces = None
        SUBMITTER.did(submission, "It no longer replaces a run, since that is on another release.")
    submission.release = release
    run.release = release


def _drop_benchmarks_conditions(submission: Submission, target: Release) -> None:
    """Drop the stated conditions, apart from the names of the harness and the models.

    Those names are dropped too if they came with one of the earlier benchmark's protocols.
    Between a benchmark and its retrieval board, all the conditions that both ask for are kept.
    """
    run = submission.submitted_run
    earlier = submission.release.spec
    names = Names()
    protocols = {names.canonical(Vocabulary.HARNESS, name).name for name in earlier.protocols}
    follows_protocol = names.canonical(Vocabulary.HARNESS, run.declared_harness).name in protocols
    stated = run.declared
    asked = [field for field in target.spec.cohort_fields if field.asked]
    run.declared = {field.key: "" for field in asked}
    if follows_protocol:
        run.harness_version = ""
    else:
        has_same_questions = target.sha256 == submission.release.sha256
        kept = [each.key for each in asked if each.vocabulary or has_same_questions]
        run.declared |= {key: stated.get(key, "") for key in kept}
    if dropped := [value for key, value in stated.items() if value and not run.declared.get(key)]:
        SUBMITTER.did(
            submission,
            f"Dropped the conditions that were stated for {earlier.name}: {', '.join(dropped)}. "
            f"Those for {target.spec.name} can be added to the description.",
        )


def _forget_choices(submission: Submission) -> None:
    submission.run = ""
    submission.submitted_run.field_map = {}
    submission.submitted_run.is_unfinished = False
