from importlib import import_module

from django.apps import AppConfig


class MemboardConfig(AppConfig):
    name = "memboard"

    def ready(self) -> None:
        # Here and not in the package's __init__, which commands that need no Django import too.
        import_module("memboard.celery")
