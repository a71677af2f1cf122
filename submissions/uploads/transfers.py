"""Limits how many of a web process's threads slow transfers may take."""

import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock

from django.conf import settings
from django.http import HttpRequest

from submissions.uploads.quotas import quota_key

STALLED_SECONDS = 60

_lock = Lock()
_running: set["Transfer"] = set()


@dataclass(eq=False)
class Transfer:
    request: HttpRequest
    address: str
    part: str  # It is empty for a download.
    moved_at: float = field(default_factory=time.monotonic)

    def read(self, count: int) -> bytes:
        """Read from the request, and return no bytes once the client's connection has ended."""
        with suppress(OSError):
            block = self.request.read(count)
            self.moved_at = time.monotonic()
            return block
        return b""

    def end(self) -> None:
        with _lock:
            _running.discard(self)


def begin_transfer(request: HttpRequest, part: str = "") -> Transfer | None:
    """Return a transfer that the caller must end, or None if there is no room for one."""
    if connection := request.META.get("gunicorn.socket"):
        connection.settimeout(STALLED_SECONDS)
    transfer = Transfer(request, quota_key(request.META["REMOTE_ADDR"]), part)
    with _lock:
        if _has_room(transfer):
            _running.add(transfer)
            return transfer
        _cut_off_trickles()
    return None


def _has_room(transfer: Transfer) -> bool:
    """A quarter of the threads stay free for pages. One address gets half of the others."""
    slots = settings.WEB_THREADS * 3 // 4
    if transfer.part and any(other.part == transfer.part for other in _running):
        return False
    own = sum(other.address == transfer.address for other in _running)
    return len(_running) < slots and own < slots / 2


def _cut_off_trickles() -> None:
    """End stalled uploads, since a byte now and then would defeat the socket's timeout."""
    long_ago = time.monotonic() - STALLED_SECONDS
    for transfer in _running:
        connection = transfer.request.META.get("gunicorn.socket")
        if connection and transfer.part and transfer.moved_at < long_ago:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
