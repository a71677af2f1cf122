"""This version of Celery's filesystem transport survives a half-written message file.

Kombu writes in place, so a full disk, a kill or a quick reader meets such a file, and the worker
ends on it.
"""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    supports_fanout = False  # Kombu then keeps its bindings in memory, and not in a file.

    def get_table(self, exchange: str) -> list[Any]:
        return self.state.exchanges[exchange]["table"]

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:
            raise Empty from None  # The message is lost, and the sweep sends another.


class Transport(filesystem.Transport):
    Channel = Channel
