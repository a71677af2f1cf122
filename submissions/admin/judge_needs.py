"""These lines of the review queue say what keeps runs from being judged."""

from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse

from submissions.judging.eligibility import wanted_judgings
from submissions.judging.queueing import count_awaiting_new_judge
from submissions.judging.status import latest_trouble
from submissions.models import JudgingState, Wait
from submissions.queue import health


@dataclass(frozen=True)
class _Need:
    count: int
    title: str
    advice: str
    address: str


def judge_needs() -> list[_Need]:
    """Return the review queue's lines on what holds up judging, less those that have no runs."""
    if not settings.JUDGE:
        return []
    page = reverse("admin:submissions_judging_changelist")
    judgings = wanted_judgings()
    needs = [
        _Need(
            judgings.filter(state=JudgingState.FAILED).count(),
            "The site judge failed",
            "The list gives the cause for each run. Fix it, then have the runs judged again.",
            f"{page}?state__exact=failed",
        ),
        _Need(
            judgings.filter(state=JudgingState.QUEUED, waits_for=Wait.BUDGET).count(),
            "Waiting for the site judge's daily budget",
            "Judging continues by itself once the budget allows. To judge these runs sooner, "
            "raise MEMBOARD_JUDGE_DAILY_CALLS or MEMBOARD_JUDGE_DAILY_TOKENS.",
            f"{page}?waits_for__exact=budget",
        ),
        _Need(
            count_awaiting_new_judge(),
            "Judged only by a retired judge",
            "To have the current judge score these runs, choose “Judge all runs”. You see the "
            "cost before anything is sent.",
            page,
        ),
    ]
    if stoppage := _stoppage():
        title, advice = stoppage
        unfinished = judgings.filter(state__in=(JudgingState.QUEUED, JudgingState.RUNNING))
        needs.insert(0, _Need(unfinished.count(), title, advice, page))
    return [need for need in needs if need.count]


def _stoppage() -> tuple[str, str] | None:
    """Return a title and advice if something holds up every run."""
    stopped = latest_trouble()
    if stopped and stopped.trouble == Wait.REFUSAL:
        advice = f"These runs wait until you fix the key, the model or the quota. {stopped.detail}"
        return "The site judge's provider refuses our calls", advice
    if not health.judges_alive():
        return "No worker is judging", "Start memboard worker, with the judge's settings."
    if stopped:
        advice = f"These runs are tried again by themselves. {stopped.detail}"
        return "The site judge's provider is busy or unavailable", advice
    return None
