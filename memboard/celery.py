"""Importing this module creates the Celery app through which `submissions` sends its tasks."""

from celery import Celery

app = Celery("memboard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
app.autodiscover_tasks(["submissions"])


def run_worker(queue: str, slots: int) -> None:
    """Run a worker on threads, since each validation has its own process and a judge waits."""
    pool = ["--pool=threads", f"--concurrency={slots}", f"--queues={queue}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--loglevel=WARNING", *pool, *alone])
