"""Reporting a run, answering the report, and deciding it."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from leaderboard.board.lock import board_locked, expire_pages
from leaderboard.models import Dispute, Run
from leaderboard.refusals import Refusal, not_possible
from leaderboard.runs.saving import editing_run

REPORTS_PER_DAY = 10  # from one account
LONGEST_STATEMENT = 2000
ANSWERABLE = (Dispute.State.OPEN, Dispute.State.UPHELD)


def report(run: Run, reporter: User, reason: str) -> Dispute | None:
    """It changes nothing public. None if they have reported this run already."""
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
    """As the run's owner, who may change their answer later."""
    words = words.replace("\r\n", "\n").replace("\0", "").strip()
    if len(words) > LONGEST_STATEMENT:
        raise not_possible(f"An answer has up to {LONGEST_STATEMENT:,} characters.")
    with board_locked():
        answerable = run.disputes.filter(state__in=ANSWERABLE)
        dispute = next((each for each in answerable if str(each.pk) == dispute_id), None)
        if dispute is None:
            raise not_possible("That report has been dismissed, so it needs no answer.")
        dispute.answer = words
        dispute.save()
        if dispute.state == Dispute.State.UPHELD:
            expire_pages()


def decide(dispute: Dispute, state: Dispute.State) -> None:
    """Dismissing an upheld report takes it off the run's page."""
    with editing_run(dispute.run_id) as run:
        dispute.refresh_from_db()
        if dispute.state == state:
            raise not_possible(f"It is {state} already.")
        if Dispute.State.UPHELD in (state, dispute.state):
            expire_pages()
        dispute.state = state
        dispute.save()
        run.is_disputed = run.disputes.filter(state=Dispute.State.UPHELD).exists()
