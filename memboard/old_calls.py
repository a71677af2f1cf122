"""These adapters keep the released handlers of the operator's commands working.

Only `memboard_compat.moved` refers to this module.
"""

from argparse import Namespace
from collections.abc import Callable

from memboard.cli.operate import run_management_command


def _handler(command: str, **options: str) -> Callable[[Namespace], int]:
    def handle(args: Namespace) -> int:
        return run_management_command(Namespace(**{**vars(args), **options, "command": command}))

    return handle


add_release = _handler("release", action="add")
list_releases = _handler("release", action="list")
remove_release = _handler("release", action="remove")
revalidate = _handler("revalidate")
serve = _handler("serve")
setup = _handler("setup")
sweep = _handler("sweep")
web = _handler("web")
worker = _handler("worker")
