from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from memboard.transactions import limit_idle_transactions


class MemboardConfig(AppConfig):
    name = "memboard"

    def ready(self) -> None:
        # Here and not in the package's __init__, which commands that need no Django import too.
        import_module("memboard.celery")
        connection_created.connect(limit_idle_transactions)
