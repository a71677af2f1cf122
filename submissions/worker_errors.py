"""Turns an error in either worker into a failure that can be stored and shown."""

import traceback
from collections.abc import Callable

from django.db import Error, connection

from submissions.queue.failures import Failure
from submissions.uploads.stores import StoreError


def as_failure(error: Exception, clean: Callable[[str, int], str]) -> Failure:
    """Call this in an `except` block. `clean` makes a text safe to store, and cuts its length."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, StoreError):
        return Failure("The archive could not be read from storage.", clean(str(error), 2000))
    if isinstance(error, Error):
        connection.close()
        return Failure("The database did not take the verdict.", clean(str(error), 2000))
    return Failure("The worker met an error of its own.", clean(traceback.format_exc(), 8000))
