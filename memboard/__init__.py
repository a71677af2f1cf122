"""Wiring: settings, URLs, WSGI, the Celery app and the command line."""
