"""The `memboard` command. A command's code is imported only when it runs, so others start fast."""

import importlib
import json
import sys
from argparse import Namespace
from collections.abc import Sequence

from memboard.cli.arguments import build_parser
from memboard.exits import COULD_NOT_TELL, CommandError
from validation.benchmark import ReleaseError
from validation.limits import SettingError


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["manage"]:  # all the rest is Django's, --help included
        return manage(["memboard manage", *words[1:]])
    return _run(build_parser().parse_args(words))


def manage(argv: list[str]) -> int:
    """Run Django's own command line. The first word of `argv` is the program's name."""
    return _run(Namespace(handler="operate:manage", program=argv[0], arguments=argv[1:]))


def _run(args: Namespace) -> int:
    module, function = args.handler.split(":")
    try:
        return getattr(importlib.import_module(f"memboard.cli.{module}"), function)(args)
    except (CommandError, ReleaseError, SettingError) as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except MemoryError:
        message = "This machine ran out of memory, so there is no verdict."
    except KeyboardInterrupt:
        message = "Interrupted."
    print(f"memboard: {message}", file=sys.stderr)
    if getattr(args, "json", False):
        answer = {"status": "error", "error": message, "summary": None}
        print(json.dumps({**answer, "problems": [], "notes": []}))
    return COULD_NOT_TELL
