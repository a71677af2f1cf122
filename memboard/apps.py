from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from memboard.transactions import limit_idle_transactions


class MemboardConfig(AppConfig):
    name = "memboard"

    def ready(self) -> None:
        # Celery is imported here, so that commands that need no Django do not load it.
        import_module("memboard.celery")
        connection_created.connect(limit_idle_transactions)
