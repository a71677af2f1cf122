"""Stores one turn's verdicts as they arrive, and decides whether the turn may make more calls."""

import time

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least
from django.utils import timezone

from submissions.judging import budget, transitions
from submissions.judging.asking import Batch
from submissions.judging.eligibility import wanted_judgings
from submissions.models import JudgeVerdict, Judging

TURNS_IN_A_BUDGET = 20
LONGEST_TURN = 500  # A turn makes at most this many calls while another submitter waits.
LOOK_SECONDS = 0.5  # Checking the lease before every call would slow a fast judge down.


class TurnLedger:
    def __init__(self, judging: Judging) -> None:
        self._judging = judging
        self._wanted = wanted_judgings().filter(pk=judging.pk)  # Building this query is slow.
        self._calls = 0
        self._is_over = False
        self._next_look = 0.0

    def settle(self, batch: Batch, wanted: int) -> int:
        """Verdicts are stored even if the lease is lost, since they have been paid for."""
        judging = self._judging
        if wanted and not self._may_go_on():
            wanted = 0
        verdicts = [
            JudgeVerdict(judge_id=judging.judge_id, digest=digest, accepted=accepted)
            for digest, accepted in batch.verdicts.items()
        ]
        with transaction.atomic():
            granted = budget.spend(judging.submitter, batch, wanted, timezone.now())
            changes = budget.counting(batch, granted)
            if verdicts:
                misread = JudgeVerdict.objects.filter(judge=judging.judge_id, may_be_misread=True)
                misread.filter(digest__in=batch.verdicts).delete()
                JudgeVerdict.objects.bulk_create(verdicts, ignore_conflicts=True)
                transitions.troubled().update(trouble="")
                done = Least(F("done") + len(verdicts), F("total"))
                changes |= {"done": done, "stalls": 0, "failures": 0}
            Judging.objects.filter(pk=judging.pk).update(**changes)
        self._calls += granted
        return granted

    def _may_go_on(self) -> bool:
        if not self._is_over and time.monotonic() >= self._next_look:
            self._is_over = not self._is_still_ours() or self._must_make_way()
            self._next_look = time.monotonic() + LOOK_SECONDS
        return not self._is_over

    def _is_still_ours(self) -> bool:
        return transitions.leased(self._judging).exists() and self._wanted.exists()

    def _must_make_way(self) -> bool:
        length = min(LONGEST_TURN, settings.JUDGE["daily_calls"] // TURNS_IN_A_BUDGET)
        if self._calls <= length:
            return False
        return transitions.due().exclude(submitter=self._judging.submitter).exists()
