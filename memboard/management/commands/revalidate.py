from typing import Any

from django.core.management import CommandError

from leaderboard.models import Visibility
from leaderboard.refusals import Refusal
from memboard.management.base import OperatorCommand, command_error
from submissions.actions.by_maintainer import rerun, why_no_rerun
from submissions.editing import Actor
from submissions.models import Submission

OPERATOR = Actor("command line", "memboard revalidate")


class Command(OperatorCommand):
    def handle(self, **options: Any) -> None:
        if bool(options["ids"]) == options["all"]:
            raise command_error("Give the ids of submissions, or --all.")
        chosen = _all() if options["all"] else _named(options["ids"])
        for submission in chosen:
            try:
                rerun(submission, OPERATOR)
            except Refusal as refusal:
                self.stdout.write(f"{submission.pk}: {refusal.message}")
            else:
                self.stdout.write(f"{submission.pk}: queued")
        if any(map(why_no_rerun, chosen)):
            raise CommandError("Not all of them can be validated again.", returncode=1)


def _all() -> list[Submission]:
    kept = Submission.objects.with_archive()
    return list(kept.exclude(submitted_run__visibility=Visibility.WITHDRAWN).order_by("created_at"))


def _named(ids: list[str]) -> list[Submission]:
    found = list(Submission.objects.filter(pk__in=ids).order_by("created_at"))
    if unknown := set(ids) - {submission.pk for submission in found}:
        raise command_error(
            f"No submission has the id {', '.join(sorted(unknown))}. Nothing was queued."
        )
    return found
