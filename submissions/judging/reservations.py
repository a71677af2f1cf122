"""Reservations keep two workers from paying for the same case at once.

A turn reserves its cases before it asks about them. A reservation lapses with its turn's lease.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db.models import F, QuerySet

from submissions.models import CaseReservation, Judging
from submissions.queue.lease import judging_leases


def _live() -> QuerySet[CaseReservation]:
    running = judging_leases.live()
    return CaseReservation.objects.filter(judging__in=running, turn=F("judging__turn"))


@contextmanager
def reserving(judging: Judging, digests: Iterable[str]) -> Iterator[set[str]]:
    """Reserve the cases that no other turn holds, and give their digests."""
    CaseReservation.objects.exclude(pk__in=_live()).delete()
    # Every worker inserts in the same order, so that two of them cannot wait for each other.
    wanted = [
        CaseReservation(judge=judging.judge, digest=digest, judging=judging, turn=judging.turn)
        for digest in sorted(digests)
    ]
    CaseReservation.objects.bulk_create(wanted, ignore_conflicts=True)
    own = CaseReservation.objects.filter(judging=judging, turn=judging.turn)
    try:
        yield set(own.values_list("digest", flat=True))
    finally:
        own.delete()


def reserved_cases(judge_id: str) -> set[str]:
    """Return the digests of the cases that some turn is asking this judge about."""
    return set(_live().filter(judge=judge_id).values_list("digest", flat=True))
