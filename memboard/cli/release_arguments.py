"""Define the actions and options of `memboard release`."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from memboard.cli.options import add_mirror, add_reading_options
from validation.registry import BENCHMARKS

DISCLOSURES = ("all", "questions", "nothing")
_PUBLIC = "what the public may read: questions and gold, only the questions, or neither"


def add_release_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    _fetch(actions.add_parser("fetch", help="download official releases and install them"))
    _add(actions.add_parser("add", help="verify a release and install it"))
    actions.add_parser("list", help="list the releases")
    _named(actions.add_parser("current", help="make a benchmark's board open on a release"))
    _equate(actions.add_parser("equate", help="rank two releases' results together"))
    _public(actions.add_parser("public", help="say what the public may read of a release"))
    _freeze(actions.add_parser("freeze", help="keep a release's board as a dated snapshot"))
    _errors(actions.add_parser("errors", help="install a list of a release's faulty questions"))
    _attach(actions.add_parser("attach", help="attach a public result file to a published row"))
    _result(actions.add_parser("detach", help="take attached evidence off a published row"))
    _named(actions.add_parser("remove", help="uninstall a release that has no accepted run"))


def _benchmark(parser: ArgumentParser) -> None:
    parser.add_argument("benchmark", type=str.lower, metavar="BENCHMARK")


def _named(parser: ArgumentParser) -> None:
    _benchmark(parser)
    parser.add_argument("name", metavar="NAME")


def _public_option(parser: ArgumentParser) -> None:
    text = f"{_PUBLIC} (default: all for a new release, and no change otherwise)"
    parser.add_argument("--public", choices=DISCLOSURES, help=text)


def _fetch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    downloadable = ", ".join(key for key, benchmark in BENCHMARKS.items() if benchmark.download)
    add(
        "benchmarks",
        nargs="+",
        type=str.lower,
        choices=BENCHMARKS,
        metavar="BENCHMARK",
        help=f"any of {downloadable}",
    )
    add_mirror(parser)
    _public_option(parser)
    add(
        "--results",
        action=BooleanOptionalAction,
        help="also download the official runs, test by test (default: ask, on a terminal)",
    )


def _add(parser: ArgumentParser) -> None:
    _benchmark(parser)
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="its folder or file, or a declaration in TOML")
    add("--name", required=True, help="what submitters call it")
    add("--synthetic", action="store_true", help="label it and its results as made-up data")
    _public_option(parser)


def _equate(parser: ArgumentParser) -> None:
    _named(parser)
    parser.add_argument("other", metavar="OTHER", help="one with the same questions and grading")


def _public(parser: ArgumentParser) -> None:
    _named(parser)
    parser.add_argument("public", choices=DISCLOSURES, help=_PUBLIC)


def _freeze(parser: ArgumentParser) -> None:
    _named(parser)
    parser.add_argument("snapshot", metavar="SNAPSHOT", help="its public and permanent name")


def _errors(parser: ArgumentParser) -> None:
    _named(parser)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, or LoCoMo's audit; it replaces the list")
    add("--source", default="", metavar="TEXT", help="for the findings that name none")


def _result(parser: ArgumentParser) -> None:
    parser.add_argument("result_id", metavar="RESULT_ID", help="as in the address of its page")


def _attach(parser: ArgumentParser) -> None:
    _result(parser)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="or a folder")
    add("--source", required=True, metavar="TEXT", help="where it is published; the row says so")
    add_reading_options(parser)
