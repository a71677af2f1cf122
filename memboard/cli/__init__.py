"""The `memboard` command. Each command's code is imported only when it runs, so that the others start at once."""

import importlib
import json
import sys
from collections.abc import Sequence

from memboard.cli.arguments import build_parser
from memboard.cli.exits import COULD_NOT_TELL, CommandError
from validation.benchmark import ReleaseError
from validation.limits import SettingError


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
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
        print(
            json.dumps(
                {"status": "error", "error": message, "summary": None, "problems": [], "notes": []}
            )
        )
    return COULD_NOT_TELL
