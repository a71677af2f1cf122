"""Define the commands and their options. The operator's commands are Django commands too."""

import argparse
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from memboard.cli.judge_arguments import add_judge_arguments
from memboard.cli.options import add_baseline_options, add_mirror, add_reading_options
from memboard.cli.release_arguments import add_release_arguments
from validation.benchmark import OFFICIAL
from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK

EXITS = "Exits 0 for accepted, 1 for rejected and 2 when it could not tell."
NEEDS_TOKEN = "needs the team's token in MEMBOARD_TOKEN"


@dataclass(frozen=True)
class Command:
    summary: str
    add_arguments: Callable[[ArgumentParser], None] = lambda parser: None
    handler: str = "operate:run_management_command"  # a module of this package, and its function
    epilog: str = ""

    @property
    def description(self) -> str:
        return self.summary[0].upper() + self.summary[1:]


def _assignment(text: str) -> tuple[str, str]:
    field, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=VALUE")
    return field.strip().replace("-", "_"), value


def _path_or_official(text: str) -> Path | str:
    """Parse a path, but keep `official` as text, since a `Path` would equal ./official."""
    return text if text == OFFICIAL else Path(text)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def _run_file(parser: ArgumentParser, name: str = "FILE", benchmark: str = "") -> None:
    add = parser.add_argument
    add("file", type=Path, metavar=name, help="a result file, or a folder")
    default = benchmark or "the release's"
    keys = f"{', '.join(BENCHMARKS)}, or a declared one (default: {default})"
    add("--benchmark", type=str.lower, default=benchmark, help=keys)
    add_reading_options(parser)
    add("--partial", action="store_true", help="take a run that is not finished, as a subset")
    add("--json", action="store_true", help="print one JSON object")


def _local_release(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--release",
        type=_path_or_official,
        required=True,
        metavar="PATH|official",
        help="its folder, file or .toml declaration; or the official one, which is downloaded once",
    )
    add_mirror(parser)


def _check(parser: ArgumentParser) -> None:
    _run_file(parser)
    _local_release(parser)
    add = parser.add_argument
    add("--strict", action="store_true", help="apply the official rules exactly, size limits aside")
    add("--rows", type=Path, metavar="FILE", help="write a CSV file with a row for each question")


def _compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("baseline", type=Path, metavar="BASELINE", help="the run to compare with")
    _run_file(parser, "RUN")
    add_baseline_options(parser)
    _local_release(parser)
    add("--html", type=Path, metavar="FILE", help="write a page with every question that changed")
    add("--markdown", type=Path, metavar="FILE", help="write the summary for a pull request")
    add("--fail-if-worse", action="store_true", help="exit 3 if RUN is worse by more than noise")


def _submit(parser: ArgumentParser) -> None:
    _run_file(parser, benchmark=DEFAULT_BENCHMARK)
    add = parser.add_argument
    add("--server", required=True, metavar="URL")
    add("--release", required=True, metavar="NAME", help="one installed there, or official")
    which = parser.add_mutually_exclusive_group(required=True).add_argument
    which("--memory", metavar="NAME", help="the memory system")
    which("--all-runs", action="store_true", help="score every system in the file, by its own name")
    add("--harness", required=True, metavar="NAME", help="the harness or protocol that ran it")
    add("--wait", action="store_true", help="wait for the verdict")
    add(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="FIELD=VALUE",
        help="run_name, harness_version, method, link, contact, replaces, or a cohort field",
    )
    add(
        "--check-with",
        type=_path_or_official,
        metavar="RELEASE_PATH|official",
        help="check first; upload only if accepted",
    )
    add_mirror(parser)
    add("--compact", action="store_true", help="shrink the run before sending it")
    add("--private", action="store_true", help=f"show it to your team alone; {NEEDS_TOKEN}")
    add(
        "--no-worse-than",
        default="",
        metavar="ID|last",
        help="wait, compare it with that run or the team's last, and exit 3 if it is worse",
    )
    add("--markdown", type=Path, metavar="FILE", help="append that comparison to a file")
    add("--trial", action="store_true", help="never make it the last run, as for a pull request")


def _baseline(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as submit printed it")
    parser.add_argument("--server", required=True, metavar="URL")


def _runs(parser: ArgumentParser) -> None:
    parser.add_argument("--server", required=True, metavar="URL")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _source_and_target(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="IN")
    parser.add_argument("target", type=Path, metavar="OUT", help="must not exist yet")


def _pack(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FOLDER")
    add("target", type=Path, metavar="OUT", help="must not exist yet")
    add("--compact", action="store_true", help="write the compact form")
    add("--partial", action="store_true", help="pack a run that is not finished")


def _address(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=_port, default=8000)
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")


def _doctor(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--url", default="", help="the site's address (default: the public one, or loopback's)")
    add("--mail-to", default="", metavar="ADDRESS", help="also send a test message")


def _team(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="add a team, and print a token for it").add_argument
    add("name", metavar="NAME")
    add("--json", action="store_true", help="print one JSON object")


def _revalidate(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="as submit printed it")
    parser.add_argument("--all", action="store_true", help="every submission whose archive is kept")


def _manage(parser: ArgumentParser) -> None:
    parser.add_argument("arguments", nargs=argparse.REMAINDER)


COMMANDS = {
    "check": Command(
        "give the portal's verdict on a run, without uploading it", _check, "check:check", EXITS
    ),
    "compare": Command(
        "compare two runs question by question, without a server",
        _compare,
        "compare:compare",
        "Exits 0 once they are compared, 1 if either is rejected and 2 when it could not tell.",
    ),
    "submit": Command(
        "upload a run; run it again to resume",
        _submit,
        "submit:submit",
        f"With --wait: {EXITS} Exits 3 for a run that is worse than --no-worse-than allows.",
    ),
    "runs": Command(f"list your team's runs; {NEEDS_TOKEN}", _runs, "runs:runs"),
    "baseline": Command(
        f"accept a run as the gate's baseline; {NEEDS_TOKEN}", _baseline, "runs:baseline"
    ),
    "pack": Command("write a runner's output folder as a run's ZIP", _pack, "convert:pack"),
    "compact": Command("write a run in the compact form", _source_and_target, "convert:compact"),
    "expand": Command("write a compact run in full", _source_and_target, "convert:expand"),
    "serve": Command("set up, then run the web server, a worker and the sweep", _address),
    "web": Command("run the web server alone", _address),
    "worker": Command("run a worker alone"),
    "sweep": Command("run the sweep alone"),
    "setup": Command("migrate the database, load the published rows and prepare the storage"),
    "doctor": Command("try a deployment as a visitor would, and name what to change", _doctor),
    "release": Command("download, install and manage releases", add_release_arguments),
    "judge": Command("test or run the site judge", add_judge_arguments),
    "team": Command("add a team, and print a token for it", _team),
    "revalidate": Command("queue a new attempt for submissions", _revalidate),
    "manage": Command("run a Django command, such as createsuperuser", _manage, "operate:manage"),
}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="memboard", description="Check, submit and rank agent-memory benchmark runs."
    )
    parsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        own = parsers.add_parser(
            name, help=command.summary, description=command.description, epilog=command.epilog
        )
        own.set_defaults(command=name, handler=command.handler)
        command.add_arguments(own)
    return parser
