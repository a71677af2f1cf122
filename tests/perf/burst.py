"""`/healthz` and a cached page during 32 requests at once for uncached pages.

python -m tests.perf.burst

One gunicorn process serves 10,000 synthetic results on loopback. Each kind of burst is sent three
times, and a request that takes more than two minutes ends the benchmark.
"""

import itertools
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from tests.perf.board import BOARD, SEED
from tests.support.stack import Stack

REQUESTS = 32
ROUNDS = 3
TIMEOUT = 120
CACHED = "/method/"
NUMBERS = itertools.count()


def uncached_page():
    """A page number that is not a number gives the first page, under an address of its own."""
    return f"{BOARD}?page=x{next(NUMBERS)}"


def seconds_for(port, path):
    began = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)) as connection:
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        response = connection.getresponse()
        response.read()
    assert response.status == 200, (path, response.status)
    return time.perf_counter() - began


def burst(port, paths):
    """Return the seconds of the whole burst, the slowest probe and the slowest cached page."""
    probes = []
    cached = []
    with ThreadPoolExecutor(REQUESTS) as clients:
        began = time.perf_counter()
        answers = [clients.submit(seconds_for, port, path) for path in paths]
        while not probes or not all(answer.done() for answer in answers):
            probes.append(seconds_for(port, "/healthz"))
            cached.append(seconds_for(port, CACHED))
            time.sleep(0.02)
        whole = time.perf_counter() - began
    for answer in answers:
        answer.result()
    return whole, max(probes), max(cached)


def measure(port):
    """Print the figures, and return whether every kind of burst met the target."""
    seconds_for(port, CACHED)
    kinds = {
        "one page": lambda: [uncached_page()] * REQUESTS,
        "different pages": lambda: [uncached_page() for _ in range(REQUESTS)],
    }
    is_met = True
    for name, paths in kinds.items():
        render = statistics.median(seconds_for(port, uncached_page()) for _ in range(5))
        rounds = [burst(port, paths()) for _ in range(ROUNDS)]
        whole, probe, cached = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{REQUESTS} requests for {name}, where one render takes {render * 1000:.0f} ms: "
            f"the burst {whole / render:.1f}x, the slowest /healthz {probe / render:.2f}x, "
            f"the slowest cached page {cached / render:.2f}x",
            flush=True,
        )
        is_met &= probe <= render
    return is_met


def main():
    variables = {"MEMBOARD_LEASE_SECONDS": "30", "MEMBOARD_WEB_PROCESSES": "1"}
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder), **variables) as stack:
        seeded = stack.run("manage", "shell", "-c", SEED.format(count=10_000))
        assert not seeded.stderr, seeded.stderr
        if not measure(stack.port):
            sys.exit("/healthz took longer than one render.")


if __name__ == "__main__":
    main()
