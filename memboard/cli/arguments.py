"""The commands and their options."""

import argparse
from pathlib import Path

from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK

EXITS = "Exits 0 for accepted, 1 for rejected and 2 when it could not tell."


def _assignment(text: str) -> tuple[str, str]:
    field, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=VALUE")
    return field.strip().replace("-", "_"), value


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memboard", description="Check, submit and rank agent-memory benchmark runs."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str, epilog: str = "") -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:], epilog=epilog
        )
        added.set_defaults(handler=handler)
        return added

    check = command(
        "check", "check:check", "give the portal's verdict on a run, without uploading it", EXITS
    )
    submit = command(
        "submit", "submit:submit", "upload a run; run it again to resume", f"With --wait: {EXITS}"
    )
    for added in (check, submit):
        added.add_argument("file", type=Path, metavar="FILE")
        added.add_argument(
            "--benchmark", type=str.lower, choices=BENCHMARKS, default=DEFAULT_BENCHMARK
        )
        added.add_argument(
            "--run", default="", metavar="KEY", help="which run, if the file holds several"
        )
        added.add_argument("--json", action="store_true", help="print one JSON object")
    check.add_argument(
        "--release", type=Path, required=True, metavar="PATH", help="the release's folder or file"
    )
    check.add_argument(
        "--strict", action="store_true", help="apply the official rules exactly, size limits aside"
    )
    submit.add_argument("--server", required=True, metavar="URL")
    submit.add_argument(
        "--release", required=True, metavar="NAME", help="a release installed on the server"
    )
    submit.add_argument("--memory", required=True, metavar="NAME", help="the memory system")
    submit.add_argument(
        "--harness", required=True, metavar="NAME", help="the harness or protocol that ran it"
    )
    submit.add_argument("--wait", action="store_true", help="wait for the verdict")
    submit.add_argument(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="FIELD=VALUE",
        help="run_name, harness_version, method, link, contact, replaces, or a cohort field of the benchmark",
    )
    submit.add_argument(
        "--check-with",
        type=Path,
        metavar="RELEASE_PATH",
        help="check first; upload only if accepted",
    )
    submit.add_argument("--compact", action="store_true", help="shrink the run before sending it")

    for name, summary in (
        ("compact", "write a run in the compact form"),
        ("expand", "write a compact run in full"),
    ):
        added = command(name, f"convert:{name}", summary)
        added.add_argument("source", type=Path, metavar="IN")
        added.add_argument("target", type=Path, metavar="OUT", help="must not exist yet")

    serve = command(
        "serve", "serve:serve", "set up, then run the web server, a worker and the sweep"
    )
    web = command("web", "processes:web", "run the web server alone")
    for added in (serve, web):
        added.add_argument("--port", type=_port, default=8000)
        added.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
        )
    command("worker", "processes:worker", "run a worker alone")
    command("sweep", "processes:sweep", "run the sweep alone")
    command(
        "setup",
        "operate:setup",
        "migrate the database, load the published rows and prepare the storage",
    )

    actions = commands.add_parser(
        "release", help="install, list or remove releases"
    ).add_subparsers(required=True)
    add = actions.add_parser("add", help="verify a release and install it")
    add.set_defaults(handler="operate:add_release")
    add.add_argument("benchmark", type=str.lower, choices=BENCHMARKS, metavar="BENCHMARK")
    add.add_argument("path", type=Path, metavar="PATH")
    add.add_argument("--name", required=True, help="what submitters call it")
    add.add_argument(
        "--synthetic", action="store_true", help="label it and its results as made-up data"
    )
    actions.add_parser("list", help="list the releases").set_defaults(
        handler="operate:list_releases"
    )
    remove = actions.add_parser(
        "remove", help="uninstall a release on which no run has been accepted"
    )
    remove.set_defaults(handler="operate:remove_release")
    remove.add_argument("benchmark", type=str.lower, choices=BENCHMARKS, metavar="BENCHMARK")
    remove.add_argument("name", metavar="NAME")

    revalidate = command("revalidate", "operate:revalidate", "queue a new attempt for submissions")
    revalidate.add_argument("ids", nargs="*", metavar="ID", help="as submit printed it")
    revalidate.add_argument(
        "--all", action="store_true", help="every submission whose archive is kept"
    )

    manage = command("manage", "operate:manage", "run a Django command, such as createsuperuser")
    manage.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser
