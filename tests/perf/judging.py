"""How long a real worker takes to judge a run of LoCoMo's size, against the ideal.

python -m tests.perf.judging [--production]

The judge is a stand-in that takes 200 ms. The ideal keeps 16 calls in flight and does nothing else.
"""

import os
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from tests.support import services
from tests.support.judge import StandIn
from tests.support.judged_runs import answers_file, install, judged_score, send, write_questions
from tests.support.stack import Stack

ANSWERS = 1540
IN_FLIGHT = 16
SECONDS = 0.2
TARGET = 1.25


def measure(folder, servers):
    """The seconds from acceptance to the result, and from the first call to the last reply."""
    with StandIn(seconds=SECONDS) as stand_in:
        variables = stand_in.environment(concurrency=IN_FLIGHT) | {"MEMBOARD_LEASE_SECONDS": "30"}
        with Stack(folder, servers, **variables) as stack:
            install(stack, "locomo", write_questions(folder, ANSWERS))
            # A worker's first run also pays for importing the library.
            send(stack, "locomo", answers_file(4, "Warm"), "Warm")
            judged_score(stack, "Warm")
            stand_in.calls.clear()
            stack.settled(send(stack, "locomo", answers_file(ANSWERS), "Timed"))
            accepted_at = time.monotonic()
            assert judged_score(stack, "Timed", seconds=300) == 75
            whole = time.monotonic() - accepted_at
    assert len(stand_in.calls) == ANSWERS
    assert stand_in.most_in_flight == IN_FLIGHT
    return whole, stand_in.calls[-1].at + SECONDS - stand_in.calls[0].at


def main():
    servers = services.production() if "--production" in sys.argv else nullcontext()
    with tempfile.TemporaryDirectory() as folder, servers as running:
        whole, calling = measure(Path(folder), running)
    ideal = ANSWERS * SECONDS / IN_FLIGHT
    print(f"ideal                 {ideal:5.2f} s")
    print(f"the calls             {calling:5.2f} s  {calling / ideal:.2f} times")
    print(f"acceptance to result  {whole:5.2f} s  {whole / ideal:.2f} times (target {TARGET})")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return whole / ideal > TARGET


if __name__ == "__main__":
    sys.exit(main())
