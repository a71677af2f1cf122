from contextlib import nullcontext

from django.conf import settings

from memboard.celery import run_worker
from memboard.management.base import OperatorCommand
from memboard.server.supervisor import end_with_supervisor, running_beside
from submissions.queue.lease import stopping


class Command(OperatorCommand):
    def handle(self, **options: object) -> None:
        end_with_supervisor()
        # The judge has a process of its own, so that it never takes a validation's slot.
        is_judging = settings.JUDGE and settings.JUDGE["concurrency"]
        with running_beside("judge", ["work"], stopping) if is_judging else nullcontext():
            run_worker(settings.CELERY_TASK_DEFAULT_QUEUE, settings.WORKER_CONCURRENCY)
