"""Show messages and progress bars on standard error, leaving standard output for the result."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from validation.text import printable

_LOGGED_EVERY_SECONDS = 30
# While a terminal shows a progress bar, this holds a function that replaces the bar's title.
_retitle: ContextVar[Callable[[str], None] | None] = ContextVar("retitle", default=None)


def tell(message: str) -> None:
    print(printable(message, 2000), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, size: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. With a `size` in bytes, show the speed too."""
    if not sys.stderr.isatty():
        yield _quarters(title)
        return
    from rich import progress as rich  # imported late, so that scripts start faster
    from rich.console import Console

    speed = (rich.DownloadColumn(binary_units=True), rich.TransferSpeedColumn()) if size else ()
    with rich.Progress(
        *rich.Progress.get_default_columns(), *speed, console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task(title, total=size or 1)
        token = _retitle.set(lambda text: bar.update(task, description=text or title, refresh=True))
        try:
            yield lambda share: bar.update(task, completed=share * (size or 1))
        finally:
            _retitle.reset(token)


def countdown(words: str, seconds: int) -> None:
    """Wait, and show the time left: as the progress bar's title, or else in a line now and then."""
    retitle = _retitle.get()
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        whole_minutes, more_seconds = divmod(math.ceil(left), 60)
        text = f"{words} {whole_minutes}:{more_seconds:02d}"
        if retitle:
            retitle(text)
        else:
            tell(f"{text}.")
        time.sleep(min(left, 1 if retitle else _LOGGED_EVERY_SECONDS))
    if retitle:
        retitle("")


def _quarters(title: str) -> Callable[[float], None]:
    """Return a function that reports progress for a log file, with a line at each quarter."""
    told = 0

    def advance(share: float) -> None:
        nonlocal told
        if int(share * 4) > told:
            told = int(share * 4)
            tell(f"{title}: {told * 25}%")

    return advance
