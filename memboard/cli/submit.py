"""`memboard submit` uploads a run, and can wait for its verdict and compare it with another."""

import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast
from urllib.parse import urlencode

from memboard.cli.benchmarks import benchmark_and_release
from memboard.cli.check import validate_file
from memboard.cli.convert import rewrite
from memboard.cli.folders import as_file, name_of, runner_form
from memboard.cli.gate import as_markdown, print_gate
from memboard.cli.output import print_verdict
from memboard.cli.server import NO_TOKEN, connected, team_token
from memboard.exits import COULD_NOT_TELL, WORSE, CommandError, exit_code
from memboard.progress import progress_bar, tell
from submissions.client.portal import FIRST_CONTACT_SECONDS, Portal, Refused
from submissions.client.upload import Upload
from validation.benchmark import Benchmark
from validation.findings import Fault
from validation.lookup import benchmark_for
from validation.registry import BENCHMARKS
from validation.report import Problem, Verdict
from validation.text import printable, show

Answer = dict[str, Any]  # the portal's JSON, which --json prints

NOT_SENT: Answer = {
    "id": None,
    "status": "rejected",
    "receipt_url": None,
    "token": None,
    "summary": None,
    "notes": [],
}
# These are defaults for a program that builds its own arguments and predates these options.
LATER_OPTIONS = {
    "map": [],
    "partial": False,
    "mirror": "",
    "private": False,
    "no_worse_than": "",
    "markdown": None,
    "trial": False,
    "all_runs": False,
}


def submit(args: Namespace) -> int:
    args = Namespace(**LATER_OPTIONS | vars(args))
    args.wait = args.wait or bool(args.no_worse_than)
    _check_options(args)
    resuming = "If the upload was not finished, the same command resumes it."
    with connected(args.server, resuming) as portal:
        benchmark = _benchmark(args, portal)
        answer = _checked_locally(args) or _submit(args, benchmark, portal)
        if args.no_worse_than and answer["status"] == "accepted":
            answer |= _gate(args, portal, answer)
    if args.json:
        print(json.dumps(answer))
    else:
        _print(benchmark, answer)
    if args.markdown and answer.get("gate"):
        with args.markdown.open("a", encoding="utf-8") as file:
            file.write(as_markdown(answer["gate"]))
    return _exit_code(args, answer)


def _check_options(args: Namespace) -> None:
    if args.all_runs and (args.run or args.no_worse_than or args.check_with):
        raise CommandError("--run, --no-worse-than and --check-with take one run, not --all-runs.")
    if args.mirror and not args.check_with:
        raise CommandError("--mirror needs --check-with official.")
    if args.markdown and not args.no_worse_than:
        raise CommandError("--markdown needs --no-worse-than.")
    if args.trial and not (args.no_worse_than and args.private):
        raise CommandError("--trial needs --private and --no-worse-than.")
    if args.markdown:
        args.markdown.touch()  # a wrong path should show before the upload
    if (args.private or args.no_worse_than == "last") and not team_token():
        raise CommandError(f"Nothing was uploaded. {NO_TOKEN}")


def _exit_code(args: Namespace, answer: Answer) -> int:
    if "error" in answer:
        return COULD_NOT_TELL
    if answer.get("gate") and answer["gate"]["worse"]:
        return WORSE
    if args.wait and answer.get("verdicts"):
        return max(exit_code(each["status"]) for each in answer["verdicts"])
    return exit_code(answer["status"]) if args.wait or answer["id"] is None else 0


def _benchmark(args: Namespace, portal: Portal) -> Benchmark:
    """Return the benchmark, asking the portal for its declaration if it is not built in."""
    if args.check_with:
        return benchmark_and_release(args.benchmark, args.check_with)[0]
    if args.benchmark in BENCHMARKS:
        return BENCHMARKS[args.benchmark]
    offered = portal.ask("GET", "benchmarks", patience=FIRST_CONTACT_SECONDS)["list"]
    for each in offered:
        if each["key"] == args.benchmark and each.get("declaration"):
            return benchmark_for(each["key"], each["declaration"])
    keys = printable(", ".join(each["key"] for each in offered), 1000)
    raise CommandError(f"{show(args.benchmark)} is not one of {keys}.")


def _checked_locally(args: Namespace) -> Answer | None:
    """Return the local check's rejection, if any. An unjudged file is left to the portal."""
    if not args.check_with:
        return None
    benchmark, release = benchmark_and_release(args.benchmark, args.check_with)
    report = validate_file(
        benchmark, args.file, release, args.run, False, dict(args.map), args.partial, args.mirror
    )
    codes = {problem.code for problem in report.problems}
    if not codes or (codes == {"file_unjudged"} and benchmark.site_judging == "answers"):
        return None
    return {**NOT_SENT, **report.verdict()}


def _submit(args: Namespace, benchmark: Benchmark, portal: Portal) -> Answer:
    if token := team_token():
        # A portal that has no teams would ignore the token, and make a private run public.
        portal.ask("GET", "runs?per_page=1", token, patience=FIRST_CONTACT_SECONDS)
    try:
        with _file_to_send(args, benchmark) as file:
            return _send(args, portal, Upload(portal, file, _request(args, benchmark), token))
    except Fault as fault:
        problem = Problem(fault.code, fault.where or name_of(args.file), fault.message)
        return {**NOT_SENT, "problems": [problem.as_json()]}
    except Refused as refusal:
        if not refusal.problems:
            raise
        return {**NOT_SENT, "problems": refusal.problems}


@contextmanager
def _file_to_send(args: Namespace, benchmark: Benchmark) -> Iterator[IO[bytes]]:
    with as_file(benchmark, args.file, args.compact, args.partial) as file:
        if not args.compact or runner_form(benchmark, args.file):
            yield file
            return
        with tempfile.TemporaryFile() as smaller:
            yield smaller if _compact(benchmark, file, smaller) else file


def _compact(benchmark: Benchmark, source: IO[bytes], target: IO[bytes]) -> bool:
    """Write the compact form and return True, or return False if the run is compact already."""
    try:
        rewrite(benchmark, "compact", source, target)
    except Fault as fault:
        if fault.code == "already_compact":
            return False
        raise
    return True


def _request(args: Namespace, benchmark: Benchmark) -> dict[str, Any]:
    """Build the request. It omits the options that are not set, for an older portal's sake."""
    options = {"map": dict(args.map), "partial": args.partial, "private": args.private}
    options["all_runs"] = args.all_runs
    return {
        "benchmark": benchmark.key,
        "release": args.release,
        "run": args.run,
        "description": {
            "memory": args.memory or "Unnamed",
            "harness": args.harness,
            **dict(args.set),
        },
        "file_name": f"{name_of(args.file)}.zip" if args.file.is_dir() else name_of(args.file),
        **{key: value for key, value in options.items() if value},
    }


def _send(args: Namespace, portal: Portal, upload: Upload) -> Answer:
    if upload.begin():
        tell("Resuming the earlier upload of this file.")
    for warning in upload.receipt["warnings"]:
        tell(f"Warning: {warning}")
    if not upload.receipt.get("team_url"):  # a team needs no secret in its CI's logs
        receipt_url = upload.receipt["receipt_url"]
        tell(f"Keep this receipt; it is the only key to the submission: {receipt_url}")
    if args.all_runs:
        path = f"submissions/{upload.receipt['id']}/choices"
        portal.ask("POST", path, upload.receipt["token"], {"answers": {"all_runs": "yes"}})
    if args.no_worse_than and team_token():
        _announce_gate(portal, upload.receipt["id"], args.trial)
    with progress_bar("Uploading", upload.size) as progress:
        status = upload.send(progress)
    if args.wait:
        status = _wait(upload)
        if len(status.get("runs", ())) > 1:
            status["verdicts"] = upload.wait_for_runs(status["runs"])
    return {**upload.receipt, **status}


def _announce_gate(portal: Portal, key: str, is_trial: bool) -> None:
    try:
        portal.ask("POST", f"submissions/{key}/gate", team_token(), {"trial": is_trial})
    except Refused:
        if is_trial:  # otherwise an older portal, which lacks this route, can still compare
            raise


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


def _gate(args: Namespace, portal: Portal, answer: Answer) -> Answer:
    """Ask the portal to compare the run. If it refuses, return the error in place of a gate."""
    path = f"submissions/{answer['id']}/comparison?{urlencode({'with': args.no_worse_than})}"
    try:
        return {"gate": portal.ask("GET", path, team_token() or answer["token"])}
    except Refused as refusal:
        tell(f"It could not be compared. {refusal}")
        return {"gate": None, "error": str(refusal)}


def _print(benchmark: Benchmark, answer: Answer) -> None:
    if answer.get("verdicts"):
        for each in answer["verdicts"]:
            score = f"{each['summary']['score']:.1f}%. " if each["summary"] else ""
            print(printable(f"{each['memory']}: {score}{each['message']}", 2000))
        print(f"Receipt: {printable(answer['team_url'] or answer['receipt_url'], 500)}")
        return
    has_verdict = answer["status"] in ("accepted", "rejected")
    if has_verdict:
        print_verdict(benchmark, cast(Verdict, answer))
        print()
    if answer["id"] is None:
        print("Nothing was uploaded.")
        return
    if answer["status"] != "rejected" or answer.get("choices"):
        print(printable(answer["message"], 2000))
    own_page = ("Team's page", "team_url") if answer.get("team_url") else ("Receipt", "receipt_url")
    for label, key in (("Submission", "id"), own_page, ("Result", "result_url")):
        if answer[key]:
            print(f"{label}: {printable(answer[key], 500)}")
    if answer.get("gate"):
        print_gate(answer["gate"])
