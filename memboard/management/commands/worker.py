from django.conf import settings

from memboard.celery import app
from memboard.management.base import OperatorCommand
from memboard.server.supervisor import end_with_supervisor


class Command(OperatorCommand):
    def handle(self, **options: object) -> None:
        end_with_supervisor()
        # Threads suffice, since each validation has a process of its own.
        pool = ["--pool=threads", f"--concurrency={settings.WORKER_CONCURRENCY}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", "--loglevel=WARNING", *pool, *alone])
