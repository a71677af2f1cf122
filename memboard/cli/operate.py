"""Start Django for the operator's commands, which are in `memboard/management/commands`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core import management
from django.db import OperationalError

from memboard.exits import CommandError


def start_django() -> None:
    if sys.platform == "win32":
        raise CommandError(
            "The portal needs Linux or macOS. On Windows, check, submit, compact and expand work."
        )
    os.environ["DJANGO_SETTINGS_MODULE"] = "memboard.settings"
    django.setup()


@contextmanager
def portal() -> Iterator[None]:
    """Start Django, and turn a service's failure into a message that names its setting."""
    start_django()
    from submissions.uploads.stores import StoreError

    try:
        yield
    except OperationalError as error:
        name = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "MEMBOARD_DATA_DIR"
        raise CommandError(f"Cannot use the database of {name}: {error}") from None
    except StoreError as error:
        names = "MEMBOARD_DATA_DIR"
        if settings.S3:
            names = "AWS_STORAGE_BUCKET_NAME, AWS_S3_ENDPOINT_URL and their keys"
        raise CommandError(f"Cannot use the storage of {names}: {error}") from None


def run_management_command(args: Namespace) -> int:
    with portal():
        try:
            management.load_command_class("memboard", args.command).handle(**vars(args))
        except management.CommandError as error:
            print(f"memboard: {error}", file=sys.stderr)
            return error.returncode
    return 0


def manage(args: Namespace) -> int:
    program = getattr(args, "program", "memboard manage")
    with portal():
        management.execute_from_command_line([program, *args.arguments])
    return 0
