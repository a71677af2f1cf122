"""`memboard submit`."""

import json
import re
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from memboard.cli.check import validate_file
from memboard.cli.convert import rewrite
from memboard.cli.exits import CommandError, exit_code
from memboard.cli.folders import as_file, name_of, runner_form
from memboard.cli.output import print_verdict, progress_bar, tell
from submissions.client.portal import Portal, Refused, Unreachable
from submissions.client.upload import Upload
from validation.findings import Fault
from validation.limits import amount_from_environment
from validation.registry import BENCHMARKS
from validation.report import Problem, Verdict
from validation.text import printable

Answer = dict[str, Any]  # the portal's JSON, which --json prints

NOT_SENT: Answer = {
    "id": None,
    "status": "rejected",
    "receipt_url": None,
    "token": None,
    "summary": None,
    "notes": [],
}


def submit(args: Namespace) -> int:
    answer = _submit(args)
    if args.json:
        print(json.dumps(answer))
    else:
        _print(args, answer)
    return exit_code(answer["status"]) if args.wait or answer["id"] is None else 0


def _submit(args: Namespace) -> Answer:
    benchmark = BENCHMARKS[args.benchmark]
    fields = dict(getattr(args, "map", ()))
    partial = getattr(args, "partial", False)
    mirror = getattr(args, "mirror", "")
    if mirror and not args.check_with:
        raise CommandError("--mirror needs --check-with official.")
    if args.check_with:
        report = validate_file(
            benchmark, args.file, args.check_with, args.run, False, fields, partial, mirror
        )
        if report.problems:
            return {**NOT_SENT, **report.verdict()}
    try:
        with _file_to_send(args, partial) as file:
            return _send(args, file, {"map": fields, "partial": partial})
    except Fault as fault:
        problem = Problem(fault.code, fault.where or name_of(args.file), fault.message)
        return {**NOT_SENT, "problems": [problem.as_json()]}
    except Refused as refusal:
        if refusal.problems:
            return {**NOT_SENT, "problems": refusal.problems}
        raise CommandError(printable(str(refusal), 2000)) from None
    except Unreachable as error:
        advice = "If the upload was not finished, the same command resumes it."
        raise CommandError(f"{error} {advice}") from None


@contextmanager
def _file_to_send(args: Namespace, partial: bool) -> Iterator[IO[bytes]]:
    benchmark = BENCHMARKS[args.benchmark]
    with as_file(benchmark, args.file, args.compact, partial) as file:
        if not args.compact or runner_form(benchmark, args.file):
            yield file
            return
        with tempfile.TemporaryFile() as smaller:
            yield smaller if _compact(args.benchmark, file, smaller) else file


def _compact(benchmark: str, source: IO[bytes], target: IO[bytes]) -> bool:
    """False if the run is compact already."""
    try:
        rewrite(BENCHMARKS[benchmark], "compact", source, target)
    except Fault as fault:
        if fault.code == "already_compact":
            return False
        raise
    return True


def _with_scheme(server: str) -> str:
    if "://" in server:
        return server
    is_loopback = re.match(r"localhost\b|127\.|\[::1]", server)
    return f"http://{server}" if is_loopback else f"https://{server}"


def _send(args: Namespace, file: IO[bytes], options: dict[str, Any]) -> Answer:
    """An option is sent only if it is set, since an older portal would not know it."""
    patience = amount_from_environment("MEMBOARD_PATIENCE_SECONDS", 900)
    portal = Portal(_with_scheme(args.server), patience, tell)
    description = {"memory": args.memory, "harness": args.harness, **dict(args.set)}
    request = {
        "benchmark": args.benchmark,
        "release": args.release,
        "run": args.run,
        "description": description,
        **{key: value for key, value in options.items() if value},
    }
    name = f"{name_of(args.file)}.zip" if args.file.is_dir() else name_of(args.file)
    with portal.http:
        upload = Upload(portal, file, {**request, "file_name": name})
        if upload.begin():
            tell("Resuming the earlier upload of this file.")
        for warning in upload.receipt["warnings"]:
            tell(f"Warning: {warning}")
        receipt_url = upload.receipt["receipt_url"]
        tell(f"Keep this receipt; it is the only key to the submission: {receipt_url}")
        with progress_bar("Uploading", upload.size) as progress:
            status = upload.send(progress)
        if args.wait:
            status = _wait(upload)
    return {**upload.receipt, **status}


def _wait(upload: Upload) -> Answer:
    told = set()
    with progress_bar("Validating") as progress:

        def watch(status: Answer) -> None:
            progress(status["progress"] or 0)
            stage = (len(status["attempts"]), status["queue_position"])
            if status["status"] == "queued" and stage not in told:
                told.add(stage)
                tell(status["message"])

        return upload.wait(watch)


def _print(args: Namespace, answer: Answer) -> None:
    has_verdict = answer["status"] in ("accepted", "rejected")
    if has_verdict:
        print_verdict(BENCHMARKS[args.benchmark], cast(Verdict, answer))
        print()
    if answer["id"] is None:
        print("Nothing was uploaded.")
        return
    if answer["status"] != "rejected":
        print(printable(answer["message"], 2000))
    for label, key in (("Submission", "id"), ("Receipt", "receipt_url"), ("Result", "result_url")):
        if answer[key]:
            print(f"{label}: {printable(answer[key], 500)}")
