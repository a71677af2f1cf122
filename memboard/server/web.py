"""Run gunicorn as the web server, configured from the settings."""

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication

from memboard.progress import tell
from memboard.server.debug import require_loopback


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def run_web_server(host: str, port: int) -> None:
    require_loopback(host)
    if settings.PUBLIC_URL and not settings.TRUSTED_PROXIES:
        tell(
            "Warning: without MEMBOARD_TRUSTED_PROXIES, all who come through a proxy share one "
            "quota and one lock-out."
        )
    _Server(f"{bracketed(host)}:{port}").run()


class _Server(BaseApplication):
    def __init__(self, address: str) -> None:
        self._address = address
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._address,
            "worker_class": "memboard.server.web_worker.WebWorker",
            "workers": settings.WEB_PROCESSES,
            "threads": settings.WEB_THREADS,
            "keepalive": 5,
            "graceful_timeout": 3,
            "preload_app": True,
            "logconfig_dict": settings.LOGGING,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        from memboard.wsgi import application

        return application
