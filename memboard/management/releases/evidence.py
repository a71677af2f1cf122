"""`memboard release attach` and `memboard release detach` change a published row's evidence."""

from collections.abc import Mapping
from pathlib import Path

from django.urls import reverse

from leaderboard.models import Result
from leaderboard.refusals import Refusal
from leaderboard.releases.attaching import FileRejected, PublicFile, attach_file
from leaderboard.runs.detaching import detach
from memboard.cli.folders import as_file, name_of
from memboard.cli.output import print_verdict
from memboard.exits import CommandError
from memboard.management.releases.adding import Say
from validation.findings import Fault
from validation.text import printable


def attach_evidence(
    say: Say, result_id: str, path: Path, source: str, run: str, fields: Mapping[str, str]
) -> None:
    result = _result(result_id)
    benchmark = result.release.spec
    try:
        with as_file(benchmark, path) as content:
            result = attach_file(result, PublicFile(content, name_of(path), source, run, fields))
    except FileRejected as rejection:
        choices = [choice for choice in rejection.report.choices if choice["ask"] != "partial"]
        print_verdict(benchmark, {**rejection.report.verdict(), "choices": choices})
        raise CommandError(rejection.message) from None
    except (Fault, Refusal) as refusal:
        raise CommandError(refusal.message) from None
    say(f"Attached {name_of(path)} to {_described(result)}")
    say(f"Everyone can now read its answers: {result.get_absolute_url()}")
    if result.is_suspect:
        page = reverse("admin:leaderboard_result_attach", args=[result.pk])
        say(f"Its verdicts are suspect, so it has no rank until you accept them: {page}")


def detach_evidence(say: Say, result_id: str) -> None:
    try:
        detach(_result(result_id))
    except Refusal as refusal:
        raise CommandError(refusal.message) from None
    say(f"Detached the evidence of {_described(_result(result_id))}")


def _result(result_id: str) -> Result:
    result = Result.objects.filter(pk=printable(result_id)).first()
    if result is None:
        raise CommandError(
            f"There is no result “{printable(result_id)}”. "
            "A result's id is in the address of its page: /results/ID/"
        )
    return result


def _described(result: Result) -> str:
    return f"{result}, which is {result.trust} at {result.score:.2f}%."
