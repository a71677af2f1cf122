"""The Celery app. Importing this module makes it the one that the submissions app sends through."""

from celery import Celery

app = Celery("memboard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
app.autodiscover_tasks(["submissions"])


def run_worker(queue: str, slots: int) -> None:
    """Threads suffice, since each validation has a process of its own, and a judge mostly waits."""
    pool = ["--pool=threads", f"--concurrency={slots}", f"--queues={queue}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--loglevel=WARNING", *pool, *alone])
