"""Feeds damaged tables and result files to the question sets, watching time and memory.

python -m tests.fuzz.question_sets [SECONDS] [FIRST_SEED]
"""

import json
import random
import resource
import sys
import time
from collections import Counter
from dataclasses import asdict
from itertools import count

from tests.support.harnesses import disguise, make_release, make_run
from tests.support.mutations import mutated
from tests.support.questions import compiled, validated
from validation.limits import MIB

CAP = 512 * MIB
MOST_REPEATS = 20_000
MOST_SECONDS = 5


def main(seconds=60, first_seed=0):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    release = make_release()
    index = compiled("locomo", release)
    run = make_run(release)
    outcomes = Counter()
    slowest = 0
    end = time.monotonic() + seconds
    for seed in count(first_seed):
        rng = random.Random(seed)
        content = mutated(disguise(run, rng), rng, 3)
        content = mutated(content, rng, MOST_REPEATS)
        began = time.process_time()
        try:
            report = validated("locomo", index, content)
            stored = json.dumps(asdict(report), ensure_ascii=False, allow_nan=False).encode()
            slowest = max(slowest, time.process_time() - began)
            assert slowest < MOST_SECONDS
            assert len(stored) < 100_000
        except BaseException:
            print(f"Failed at seed {seed}")
            raise
        outcomes[report.problems[0].code if report.problems else "accepted"] += 1
        if time.monotonic() > end:
            break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{outcomes.total():,} files, the slowest {slowest:.2f} s, at most {peak:.0f} MiB")
    print(dict(outcomes.most_common()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
