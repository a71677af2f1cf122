"""Feeds damaged and costly result files to the question sets, watching time and memory.

python -m tests.fuzz.question_sets [SECONDS] [FIRST_SEED]

Every other file has a shape that multiplies the content reader's work. Such a file may cost a
multiple of what an ordinary run of its size costs, or of one of 1,540 rows if it is smaller.
"""

import json
import random
import resource
import sys
import time
import tracemalloc
from collections import Counter
from dataclasses import asdict
from itertools import count

from tests.support.costly import random_shape
from tests.support.harnesses import disguise, make_release, make_run
from tests.support.mutations import mutated
from tests.support.questions import compiled, validated
from validation.limits import MIB

CAP = 512 * MIB
MOST_REPEATS = 20_000
MOST_SECONDS = 5
MOST_MULTIPLE = 10  # start-up is left out here, and is most of an ordinary `memboard check`


def seconds_and_bytes(index, content):
    """Tracing memory is slow, so the time is taken in a reading of its own."""
    began = time.process_time()
    validated("locomo", index, content)
    seconds = time.process_time() - began
    tracemalloc.start()
    validated("locomo", index, content)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak


def ordinary_cost():
    """Return an ordinary run's size, and the time and the memory that it takes."""
    release = make_release(512)
    rows = [
        {"question": row["question"], "response": row["given"], "correct": row["right"]}
        for row in make_run(release)
    ]
    content = json.dumps(rows)
    return len(content), *seconds_and_bytes(compiled("locomo", release), content)


def multiples(index, content, ordinary):
    size, usual_seconds, usual_bytes = ordinary
    scale = max(1, len(content) / size)
    seconds, peak = seconds_and_bytes(index, content)
    return seconds / usual_seconds / scale, peak / usual_bytes / scale


def main(seconds=60, first_seed=0):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    ordinary = ordinary_cost()
    worst_time = 0
    worst_memory = 0
    release = make_release(40)
    index = compiled("locomo", release)
    run = make_run(release)
    outcomes = Counter()
    slowest = 0
    end = time.monotonic() + seconds
    for seed in count(first_seed):
        rng = random.Random(seed)
        is_costly = seed % 2
        if is_costly:
            content = random_shape(rng)
        else:
            content = mutated(mutated(disguise(run, rng), rng, 3), rng, MOST_REPEATS)
        began = time.process_time()
        try:
            report = validated("locomo", index, content)
            stored = json.dumps(asdict(report), ensure_ascii=False, allow_nan=False).encode()
            slowest = max(slowest, time.process_time() - began)
            assert slowest < MOST_SECONDS
            assert len(stored) < 100_000
            if is_costly:
                time_taken, memory_taken = multiples(index, content, ordinary)
                worst_time = max(worst_time, time_taken)
                worst_memory = max(worst_memory, memory_taken)
                assert max(worst_time, worst_memory) < MOST_MULTIPLE, (worst_time, worst_memory)
        except BaseException:
            print(f"Failed at seed {seed}")
            raise
        outcomes[report.problems[0].code if report.problems else "accepted"] += 1
        if time.monotonic() > end:
            break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{outcomes.total():,} files, the slowest {slowest:.2f} s, at most {peak:.0f} MiB")
    print(f"At worst {worst_time:.1f}x an ordinary run's time, and {worst_memory:.1f}x its memory")
    print(dict(outcomes.most_common()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
