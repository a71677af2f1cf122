"""The uncached head-to-head page with 10,000 synthetic results in 500 studies, beside the board.

python -m tests.perf.head_to_head

The board is timed before its results are regrouped as studies. The benchmark fails if the page
takes more than twice as long.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.perf.board import BOARD, INTO_STUDIES, SEED
from tests.support.stack import Stack

MOST_BOARDS = 2
# The system called "Everywhere" is in every study. It meets "Often" in 50 and "Always" in all.
MEET = """
import random
from leaderboard.board_lock import changing_board
from leaderboard.models import Cohort, Outcomes, Result, Run
rng = random.Random(1)
with changing_board():
    for number, cohort in enumerate(Cohort.objects.exclude(study_by="")):
        names = ["everywhere", "always", "often"][: 3 if number < 50 else 2]
        for name, result in zip(names, Result.objects.filter(cohort=cohort)):
            Run.objects.filter(pk=result.scored_run_id).update(memory=name, memory_key=name)
            marks = "".join(rng.choices("01", k=600))
            Outcomes.objects.create(result=result, marks=marks, kinds=[[1, ""], [0, "Wrong"]])
"""


def uncached_seconds(stack, address):
    """A page number that is not a number gives the first page, under an address of its own."""
    times = []
    for _ in range(15):
        began = time.perf_counter()
        stack.http.get(f"{address}&page=x{began}").raise_for_status()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        with Stack(Path(folder), MEMBOARD_LEASE_SECONDS="30") as stack:

            def seed(script):
                done = stack.run("manage", "shell", "-c", script)
                assert not done.stderr, done.stderr

            seed(SEED.format(count=10_000))
            board = uncached_seconds(stack, f"{BOARD}?q=")
            seed(INTO_STUDIES + MEET)
            pages = {
                "the board of studies": f"{BOARD}?q=",
                "50 meetings": "/head-to-head/?first=everywhere&second=often",
                "500 meetings": "/head-to-head/?first=everywhere&second=always",
            }
            times = {name: uncached_seconds(stack, address) for name, address in pages.items()}
        print(f"The board without studies: {board * 1000:.0f} ms")
        for name, seconds in times.items():
            print(f"{name.capitalize()}: {seconds * 1000:.0f} ms, {seconds / board:.2f}x")
    return max(times.values()) > MOST_BOARDS * board


if __name__ == "__main__":
    sys.exit(main())
