"""This package wires the project together: settings, URLs, WSGI, Celery and the command line."""

from memboard_compat import keep_old_imports

keep_old_imports()
