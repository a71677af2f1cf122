"""A user reports a run, the run's owner answers, and a maintainer decides."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.formats import date_format

from leaderboard.board_lock import board_locked, expire_pages
from leaderboard.models import Dispute, Run
from leaderboard.refusals import Refusal, not_possible
from leaderboard.runs.saving import editing_run

REPORTS_PER_DAY = 10  # from one account
LONGEST_STATEMENT = 2000
_LONGEST_WITH_ADDITIONS = 3 * LONGEST_STATEMENT
ANSWERABLE = (Dispute.State.OPEN, Dispute.State.UPHELD)


def report(run: Run, reporter: User, reason: str) -> Dispute | None:
    """Record a report, which is not public. Return None if this user has reported the run."""
    with board_locked():
        own = Dispute.objects.filter(reporter=reporter)
        if own.filter(run=run, state__in=ANSWERABLE).exists():
            return None
        today = own.filter(created_at__gt=timezone.now() - timedelta(days=1))
        if today.count() >= REPORTS_PER_DAY:
            message = f"An account can make {REPORTS_PER_DAY} reports a day. Try again tomorrow."
            raise Refusal(429, "too_many_reports", message)
        return Dispute.objects.create(run=run, reporter=reporter, reason=reason)


def answer(run: Run, dispute_id: str, words: str) -> None:
    """Record the owner's answer. Once the report is upheld, they can only add to it."""
    words = words.replace("\r\n", "\n").replace("\0", "").strip()
    if len(words) > LONGEST_STATEMENT:
        raise not_possible(f"An answer has up to {LONGEST_STATEMENT:,} characters.")
    with board_locked():
        answerable = run.disputes.filter(state__in=ANSWERABLE)
        dispute = next((each for each in answerable if str(each.pk) == dispute_id), None)
        if dispute is None:
            raise not_possible("That report has been dismissed, so it needs no answer.")
        if dispute.state == Dispute.State.UPHELD:
            words = _with_addition(dispute.answer, words)
            expire_pages()
        dispute.answer = words
        dispute.save()


def _with_addition(earlier: str, words: str) -> str:
    if earlier.endswith(words):  # the form was empty, or was sent twice
        return earlier
    heading = f"Added on {date_format(timezone.localdate(), 'j F Y')}, after the decision:"
    whole = f"{earlier}\n\n{heading} {words}".lstrip()
    if len(whole) > _LONGEST_WITH_ADDITIONS:
        limit = f"{_LONGEST_WITH_ADDITIONS:,} characters"
        raise not_possible(f"An answer and its additions have up to {limit} in all.")
    return whole


def decide(dispute: Dispute, state: Dispute.State) -> None:
    """Decide a report, and those of its copies that no maintainer has decided by themselves.

    Dismissing an upheld report takes it off the run's page.
    """
    with board_locked():
        dispute.refresh_from_db()
        if dispute.state == state and not dispute.awaits_review:
            raise not_possible(f"It is {state} already.")
        dispute.awaits_review = False
        for each in (dispute, *dispute.copies.filter(awaits_review=True)):
            _set_state(each, state)


def _set_state(dispute: Dispute, state: Dispute.State) -> None:
    with editing_run(dispute.run_id) as run:
        if Dispute.State.UPHELD in (state, dispute.state):
            expire_pages()
        dispute.state = state
        dispute.save()
        run.is_disputed = run.disputes.filter(state=Dispute.State.UPHELD).exists()
