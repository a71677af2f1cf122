"""The operator's commands, which need Django and the installation's settings."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import execute_from_command_line
from django.db import OperationalError

from memboard.cli.exits import CommandError
from validation.registry import BENCHMARKS


def start_django() -> None:
    if sys.platform == "win32":
        raise CommandError(
            "The portal needs Linux or macOS. On Windows, check, submit, compact and expand work."
        )
    os.environ["DJANGO_SETTINGS_MODULE"] = "memboard.settings"
    django.setup()


@contextmanager
def portal() -> Iterator[None]:
    """Starts Django, and turns a service that does not answer into a message naming its setting."""
    start_django()
    from submissions.stores import StoreError

    try:
        yield
    except OperationalError as error:
        name = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "MEMBOARD_DATA_DIR"
        raise CommandError(f"Cannot use the database of {name}: {error}") from None
    except StoreError as error:
        names = (
            "AWS_STORAGE_BUCKET_NAME, AWS_S3_ENDPOINT_URL and their keys"
            if settings.S3
            else "MEMBOARD_DATA_DIR"
        )
        raise CommandError(f"Cannot use the storage of {names}: {error}") from None


def setup(args: Namespace) -> int:
    with portal():
        from memboard.installation import prepare

        prepare()
    print("The database and the storage are ready.")
    return 0


def manage(args: Namespace) -> int:
    with portal():
        execute_from_command_line(["memboard manage", *args.arguments])
    return 0


def add_release(args: Namespace) -> int:
    with portal():
        from leaderboard.releases import install
        from memboard.installation import prepare_database

        prepare_database()
        release = install(BENCHMARKS[args.benchmark], args.path, args.name, args.synthetic)
        published = release.results.exclude(import_key="").count()
    print(f"Installed {release} (SHA-256 {release.sha256}).")
    if published:
        print(f"New submissions to it join its {published} published row{'s' * (published != 1)}.")
    elif not release.is_current:
        print(
            f"No published row belongs to it, so it has a board of its own: {release.get_absolute_url()}"
        )
    return 0


def list_releases(args: Namespace) -> int:
    with portal():
        from leaderboard.models import Release
        from memboard.installation import prepare_database

        prepare_database()
        for release in Release.objects.all():
            marks = ["installed" if release.installed_at else "not installed"]
            marks += ["current"] * release.is_current + ["synthetic"] * release.is_synthetic
            print(
                f"{release.benchmark:<13} {release.name:<16} {release.sha256[:12]:<13} {', '.join(marks)}"
            )
    return 0


def remove_release(args: Namespace) -> int:
    with portal():
        from leaderboard.models import Release
        from memboard.installation import prepare_database
        from submissions.releases import uninstall_release

        prepare_database()
        installed = Release.objects.filter(benchmark=args.benchmark).exclude(installed_at=None)
        if not (release := installed.filter(name__iexact=args.name).first()):
            raise CommandError(
                f"No release “{args.name}” is installed for {args.benchmark}. See memboard release list."
            )
        uninstall_release(release)
    print(f"Uninstalled {release}.")
    return 0


def revalidate(args: Namespace) -> int:
    if bool(args.ids) == args.all:
        raise CommandError("Give the ids of submissions, or --all.")
    with portal():
        from submissions import changes
        from submissions.models import Submission
        from submissions.refusals import Refusal

        every = Submission.objects.with_archive().exclude(visibility="withdrawn")
        chosen = list(
            (every if args.all else Submission.objects.filter(pk__in=args.ids)).order_by(
                "created_at"
            )
        )
        if unknown := set(args.ids) - {submission.pk for submission in chosen}:
            raise CommandError(
                f"No submission has the id {', '.join(sorted(unknown))}. Nothing was queued."
            )
        for submission in chosen:
            try:
                changes.rerun(submission, changes.Actor("command line", "memboard revalidate"))
                print(f"{submission.pk}: queued")
            except Refusal as refusal:
                print(f"{submission.pk}: {refusal.message}")
        return int(any(map(changes.why_no_rerun, chosen)))
