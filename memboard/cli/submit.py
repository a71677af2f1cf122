"""`memboard submit`."""

import json
import re
import tempfile
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict
from typing import IO, Any

from memboard.cli.check import validate_file
from memboard.cli.convert import rewrite
from memboard.cli.exits import CommandError, exit_code
from memboard.cli.output import print_verdict, progress_bar, tell
from submissions.client.portal import Portal, Refused, Unreachable
from submissions.client.upload import Upload
from validation.findings import Fault
from validation.limits import amount_from_environment
from validation.registry import BENCHMARKS
from validation.report import Problem
from validation.text import printable

NOT_SENT: dict[str, Any] = {
    "status": "rejected",
    "notes": [],
    **dict.fromkeys(("id", "receipt_url", "token", "summary")),
}


def submit(args: Namespace) -> int:
    answer = _submit(args)
    if args.json:
        print(json.dumps(answer))
    else:
        _print(args, answer)
    return exit_code(answer["status"]) if args.wait or answer["id"] is None else 0


def _submit(args: Namespace) -> dict[str, Any]:
    benchmark = BENCHMARKS[args.benchmark]
    if (
        args.check_with
        and (report := validate_file(benchmark, args.file, args.check_with, args.run)).problems
    ):
        return NOT_SENT | report.verdict()
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(args.file.open("rb"))
        try:
            if args.compact:
                smaller = stack.enter_context(tempfile.TemporaryFile())
                rewrite(benchmark, "compact", file, smaller)
                file = smaller
        except Fault as fault:
            if fault.code != "already_compact":
                return NOT_SENT | {
                    "problems": [
                        asdict(Problem(fault.code, fault.where or args.file.name, fault.message))
                    ]
                }
        try:
            return _send(args, file)
        except Refused as refusal:
            if refusal.problems:
                return NOT_SENT | {"problems": refusal.problems}
            raise CommandError(printable(str(refusal), 2000)) from None
        except Unreachable as error:
            raise CommandError(
                f"{error} If the upload was not finished, the same command resumes it."
            ) from None


def _send(args: Namespace, file: IO[bytes]) -> dict[str, Any]:
    server = args.server
    if "://" not in server:
        server = (
            "http://" if re.match(r"localhost\b|127\.|\[::1]", server) else "https://"
        ) + server
    portal = Portal(server, amount_from_environment("MEMBOARD_PATIENCE_SECONDS", 900), tell)
    description = {"memory": args.memory, "harness": args.harness, **dict(args.set)}
    request = {
        "benchmark": args.benchmark,
        "release": args.release,
        "run": args.run,
        "description": description,
    }
    with portal.http:
        upload = Upload(portal, file, {**request, "file_name": printable(args.file.name)})
        if upload.begin():
            tell("Resuming the earlier upload of this file.")
        for warning in upload.receipt["warnings"]:
            tell(f"Warning: {warning}")
        tell(
            f"Keep this receipt; it is the only key to the submission: {upload.receipt['receipt_url']}"
        )
        with progress_bar("Uploading", upload.size) as progress:
            status = upload.send(progress)
        if args.wait:
            status = _wait(upload)
    return {**upload.receipt, **status}


def _wait(upload: Upload) -> dict[str, Any]:
    told = set()
    with progress_bar("Validating") as progress:

        def watch(status: dict[str, Any]) -> None:
            progress(status["progress"] or 0)
            stage = (len(status["attempts"]), status["queue_position"])
            if status["status"] == "queued" and stage not in told:
                told.add(stage)
                tell(status["message"])

        return upload.wait(watch)


def _print(args: Namespace, answer: dict[str, Any]) -> None:
    has_verdict = answer["status"] in ("accepted", "rejected")
    if has_verdict:
        print_verdict(BENCHMARKS[args.benchmark], answer)
        print()
    if answer["id"] is None:
        print("Nothing was uploaded.")
        return
    if answer["status"] != "rejected":
        print(printable(answer["message"], 2000))
    for label, key in (("Submission", "id"), ("Receipt", "receipt_url"), ("Result", "result_url")):
        if answer[key]:
            print(f"{label}: {printable(answer[key], 500)}")
