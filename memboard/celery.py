"""The Celery app. Importing this module makes it the one that the submissions app sends through."""

from celery import Celery

app = Celery("memboard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
app.autodiscover_tasks(["submissions"])
