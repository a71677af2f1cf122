"""Several commands share these options."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import get_args

from validation.report import DECISIONS, NO_FIELD, OptionalRole, Role

_ROLES = (*get_args(Role), *get_args(OptionalRole))
_ANSWERS = ", ".join(
    f"{ask}={value}" for ask, (_, options) in DECISIONS.items() for value in options
)


def _role_and_field(text: str) -> tuple[str, str]:
    role, _, field = (word.strip() for word in text.partition("="))
    if role.lower() not in (*_ROLES, *DECISIONS) or not field:
        roles = ", ".join(_ROLES)
        raise ArgumentTypeError(
            f"{text!r} is not ROLE=FIELD, with a ROLE of: {roles}. Nor is it one of: {_ANSWERS}"
        )
    return role.lower(), field


def add_reading_options(parser: ArgumentParser) -> None:
    """Add the options that say how to read a result file."""
    add = parser.add_argument
    add("--run", default="", metavar="KEY", help="which run, if the file holds several")
    add(
        "--map",
        type=_role_and_field,
        action="append",
        default=[],
        metavar="ROLE=FIELD",
        help="the dotted path of a row's id, question, answer or verdict, where that is unclear; "
        f"of its latency, input_tokens, cost or retrieved ids, or {NO_FIELD} to read no field; "
        f"or an answer to what a check asks: {_ANSWERS}",
    )


def add_baseline_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--baseline-run", default="", metavar="KEY", help="as --run, for BASELINE")
    add(
        "--baseline-map",
        type=_role_and_field,
        action="append",
        default=[],
        metavar="ROLE=FIELD",
        help="as --map, for BASELINE",
    )


def add_mirror(parser: ArgumentParser) -> None:
    text = "download an official release from here, each file at URL/BENCHMARK/PATH"
    parser.add_argument("--mirror", default="", metavar="URL", help=text)
