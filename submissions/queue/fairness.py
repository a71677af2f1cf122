"""Submitters take turns at the workers. A submitter is known by their network address.

Re-runs of submissions whose address has been erased count as one submitter.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.conf import settings
from django.db.models import Count, Max, Min, QuerySet

from submissions.models import Attempt, Heartbeat
from submissions.queue.lease import attempt_leases

ADDRESS = "submission__address"
NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Turn:
    address: str
    waiting: int


def turns(waiting: QuerySet[Attempt]) -> list[Turn]:
    """Order the submitters by how long ago they were served, and newcomers by their arrival."""
    by_address = waiting.order_by().values_list(ADDRESS)
    queues = list(by_address.annotate(Count("pk"), Min("due_at"), Min("pk")))
    theirs = Attempt.objects.filter(submission__address__in=[queue[0] for queue in queues])
    served_at = dict(theirs.order_by().values_list(ADDRESS).annotate(Max("started_at")))
    queues.sort(key=lambda queue: (served_at.get(queue[0]) or NEVER, queue[2:]))
    return [Turn(address, count) for address, count, *_ in queues]


def position(address: str, own_ahead: int, waiting: QuerySet[Attempt]) -> int:
    """Return an attempt's place in the queue, given how many of its submitter's precede it."""
    ahead = own_ahead
    rounds = own_ahead + 1
    for turn in turns(waiting):
        if turn.address == address:
            rounds = own_ahead  # Submitters who come later in the order get one turn fewer.
        else:
            ahead += min(turn.waiting, rounds)
    return ahead + 1


def at_their_share(worker: str) -> set[str]:
    """Return the addresses that this worker must skip, so that nobody holds every slot.

    A worker keeps one of its own slots for others. Workers of one slot keep one between them.
    """
    running = attempt_leases.live()
    slots = settings.WORKER_CONCURRENCY
    if slots > 1:
        running = running.filter(worker=worker)
    else:
        slots = Heartbeat.count_alive()
    held = running.order_by().values_list(ADDRESS).annotate(Count("pk"))
    return {address for address, count in held if count >= slots - 1}
