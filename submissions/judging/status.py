"""Says in words how far the site judge has come with a run."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from leaderboard.models import Result
from submissions.judging import transitions
from submissions.judging.eligibility import to_be_judged, wanted_judgings
from submissions.models import Judging, JudgingState, Submission, Wait
from submissions.queue import health

QUEUED = "It is in the site judge's queue."
NO_WORKER = "It is in the site judge's queue, but no worker is judging at the moment."
WAITS = {
    Wait.BUDGET: "It waits for its share of the site judge's daily budget, until {}.",
    Wait.OUTAGE: "The site judge's provider is busy or unavailable. We try again at {}.",
    Wait.REFUSAL: (
        "The site judge's provider refuses our calls, which a maintainer must fix. "
        "We try again at {}."
    ),
    Wait.RETRY: "Judging was interrupted by a fault of ours. We try again at {}.",
}
_TROUBLES = {
    Wait.OUTAGE: "The site judge's provider is busy or unavailable, so judging is delayed.",
    Wait.REFUSAL: "The site judge's provider refuses our calls, which a maintainer must fix.",
}


@dataclass(frozen=True)
class JudgingStatus:
    sentence: str
    done: int = 0
    total: int = 0  # The total is 0 until the run's answers have been read.
    # The judging is queued, under way or to be tried again, and does not wait for the budget.
    is_moving: bool = False
    waits_until: datetime | None = None  # This is set while the judging waits for the budget.


def judging_status(submission: Submission) -> JudgingStatus | None:
    """Describe the judging on the run's own release, or return None if there is to be none."""
    if not settings.JUDGE or not submission.release.spec.site_judging:
        return None
    judgings = submission.judgings.filter(release=submission.release_id).select_related("judge")
    found = list(judgings.defer("digests", "judge__prompts"))
    is_wanted = to_be_judged().filter(submission=submission, corrected_release=None).exists()
    if current := next((each for each in found if each.judge.is_current), None):
        return status_of_judging(current, is_wanted)
    if earlier := next((each for each in found if each.judged_at), None):
        sentence = "An earlier site judge judged it. A maintainer can have it judged again."
        return JudgingStatus(sentence, earlier.done, earlier.total)
    return JudgingStatus(_queued(), is_moving=True) if is_wanted else None


def status_of_judging(judging: Judging, is_wanted: bool) -> JudgingStatus:
    done = judging.done
    total = judging.total
    if judging.state == JudgingState.DONE:
        return JudgingStatus(_finished(judging), done, total)
    if not is_wanted:
        return JudgingStatus("The site judge has stopped work on it.", done, total)
    if judging.state == JudgingState.FAILED:
        return JudgingStatus(f"{judging.cause} A maintainer can try again.", done, total)
    if judging.state == JudgingState.RUNNING:
        sentence = f"The site judge has given {done:,} of {total:,} verdicts."
        sentence = _with_trouble(sentence if total else "The site judge has begun.")
        return JudgingStatus(sentence, done, total, is_moving=True)
    if not judging.waits_for or judging.due_at <= timezone.now():
        return JudgingStatus(_queued(), done, total, is_moving=True)
    sentence = WAITS[Wait(judging.waits_for)].format(f"{judging.due_at:%H:%M UTC on %Y-%m-%d}")
    if judging.waits_for == Wait.BUDGET:
        return JudgingStatus(sentence, done, total, waits_until=judging.due_at)
    return JudgingStatus(sentence, done, total, is_moving=True)


def _queued() -> str:
    return _with_trouble(QUEUED) if health.judges_alive() else NO_WORKER


def latest_trouble() -> Judging | None:
    """Return the judging that the provider last stopped, unless it has given a verdict since."""
    troubled = transitions.troubled() & wanted_judgings()
    return troubled.only("trouble", "detail").order_by("-lease_until").first()


def _with_trouble(sentence: str) -> str:
    """Add any trouble with the provider to the sentence, since such trouble delays every run."""
    stopped = latest_trouble()
    return f"{sentence} {_TROUBLES[Wait(stopped.trouble)]}" if stopped else sentence


def _finished(judging: Judging) -> str:
    if not judging.total:
        return "It holds nothing for the site judge to judge."
    if judging.release.spec.site_judging == "sample":
        return "The site judge has checked a sample of its recorded verdicts."
    return "The site judge has judged it."


def why_judging_failed(result: Result) -> str:
    """Return why the current judge could not judge the result's run, or an empty string."""
    failed = Judging.objects.filter(
        submission__submitted_run=result.scored_run_id,
        release=result.release_id,
        judge__is_current=True,
        state=JudgingState.FAILED,
    )
    return failed.values_list("cause", flat=True).first() or ""
