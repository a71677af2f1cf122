"""This module produces the next chunks in a second thread, while the caller works on this one."""

import gc
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

AHEAD = 6
# The producer needs the GIL between its calls into C. At the default of 5 ms it would spend most of
# its time waiting.
SWITCH_SECONDS = 0.0001
# Freeing one large block raises glibc's thresholds for returning memory (see M_MMAP_THRESHOLD in
# mallopt(3)). Otherwise each chunk is paged in afresh, which adds a third to the time.
HEAP_HINT_BYTES = 30 << 20
# A record is freed by its reference counts, so looking for cycles in it only takes time.
COLLECT_AFTER = 50_000


@contextmanager
def read_ahead(chunks: Iterator[bytes]) -> Iterator[Iterator[bytes]]:
    def consume() -> Iterator[bytes]:
        waiting = deque(pool.submit(next, chunks, None) for _ in range(AHEAD))
        while (chunk := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, chunks, None))
            yield chunk

    bytes(HEAP_HINT_BYTES)
    interval = sys.getswitchinterval()
    thresholds = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)
    sys.setswitchinterval(SWITCH_SECONDS)
    pool = ThreadPoolExecutor(1)
    try:
        yield consume()
    finally:
        pool.shutdown(cancel_futures=True)
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
