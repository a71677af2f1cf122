"""The portal's three kinds of process. `memboard serve` runs one of each; a production site scales each by itself."""

import os
import signal
import time
from argparse import Namespace
from threading import Thread
from typing import Any

from django.conf import settings

from memboard.cli.operate import start_django
from memboard.cli.output import tell

SUPERVISOR = "MEMBOARD_SUPERVISOR_PID"


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _start() -> None:
    """Under `memboard serve`, a process ends when its supervisor does, however that came about."""

    def watch(supervisor: int) -> None:
        while os.getppid() == supervisor:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    # Ctrl-C is followed by the supervisor's own signal. gunicorn and Celery set handlers; the sweep needs none.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    start_django()
    if SUPERVISOR in os.environ:
        Thread(target=watch, args=[int(os.environ[SUPERVISOR])], daemon=True).start()


def web(args: Namespace) -> int:
    _start()
    from gunicorn.app.base import BaseApplication

    if settings.PUBLIC_URL and not settings.TRUSTED_PROXIES:
        tell(
            "Warning: without MEMBOARD_TRUSTED_PROXIES, all who come through a proxy share one quota and one lock-out."
        )

    options = {
        "bind": f"{bracketed(args.host)}:{args.port}",
        "worker_class": "memboard.webworker.WebWorker",
        "workers": settings.WEB_PROCESSES,
        "threads": settings.WEB_THREADS,
        "keepalive": 5,
        "graceful_timeout": 3,
        "preload_app": True,
        "logconfig_dict": settings.LOGGING,
        "control_socket_disable": True,
    }

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            from memboard.wsgi import application

            return application

    Server().run()
    return 0


def worker(args: Namespace) -> int:
    _start()
    from memboard.celery import app

    # Threads suffice, since each validation has a process of its own.
    options = [
        "--pool=threads",
        f"--concurrency={settings.WORKER_CONCURRENCY}",
        "--loglevel=WARNING",
    ]
    app.start(
        [
            "--quiet",
            "worker",
            *options,
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )
    return 0


def sweep(args: Namespace) -> int:
    _start()
    from submissions.sweep import run_forever

    run_forever()
    return 0
