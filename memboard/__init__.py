"""Wiring: settings, URLs, WSGI, the Celery app and the command line."""

from memboard_compat import keep_old_imports

keep_old_imports()
