"""Sends mixed submissions to two workers while killing things at random, then counts the lost, stuck and doubled.

python -m tests.faults.soak [--count 200] [--seed 1] [--embedded]
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event

import httpx
import redis

from tests.support import services
from tests.support.runs import archive, slow_archive, with_comment
from tests.support.services import eventually
from tests.support.stack import MOVING, Stack
from validation.dolphinbench import demo

MOST_BLOWS = 150
SETTLE_SECONDS = 300


def plan(count, rng):
    """Each submission's name, bytes and right status. Twins share a name, and so must share one row."""
    faulty, runs = demo.build_sample("demo-faulty.zip"), []
    for number in range(count):
        kind = rng.choices(
            ["valid", "slow", "twin", "faulty", "cut", "withdrawn"], [8, 4, 3, 2, 1, 2]
        )[0]
        name, accepted = f"run{number}", [run for run in runs if run[2] == "accepted"]
        if kind == "twin" and accepted:
            runs.append(rng.choice(accepted[-3:]))
        elif kind in ("faulty", "cut"):
            runs.append((name, faulty if kind == "faulty" else faulty[:-200], "rejected"))
        else:
            data = with_comment(slow_archive() if kind == "slow" else archive(), name)
            runs.append((name, data, "withdrawn" if kind == "withdrawn" else "accepted"))
    return runs


def send(stack, name, data, status):
    def persist(action):
        return eventually(action, seconds=SETTLE_SECONDS, pause=0.3, errors=httpx.HTTPError)

    receipt = persist(lambda: stack.send(data, name))
    persist(lambda: stack.call(receipt, "POST", "/complete").raise_for_status())
    if status == "withdrawn":
        persist(lambda: stack.call(receipt, "DELETE").raise_for_status())
    time.sleep(1)  # so that the queue stays short and the blows fall on every stage
    return receipt


def wreak(stack, rng, calm):
    def restart(process):
        with process.away():
            time.sleep(rng.uniform(0, 1.5))

    def freeze():
        (worker := rng.choice(stack.workers)).signal_all(signal.SIGSTOP)
        time.sleep(rng.uniform(1, 5))
        worker.signal_all(signal.SIGCONT)

    def kill_validators():
        for pid in (pid for worker in stack.workers for pid in worker.children()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    blows = {"worker frozen": freeze, "validators killed": kill_validators}
    blows["worker killed"] = lambda: restart(rng.choice(stack.workers))
    targets = {"web": stack.web, "sweep": stack.sweep}
    if stack.services:
        targets |= {
            "Redis": stack.services.redis,
            "PostgreSQL": stack.services.postgres,
            "store": stack.services.s3,
        }
        blows["Redis flushed"] = redis.from_url(stack.env["REDIS_URL"]).flushall
    blows |= {
        f"{name} killed": lambda process=process: restart(process)
        for name, process in targets.items()
    }
    weights, dealt = (
        [3 if name.startswith(("worker", "validators")) else 1 for name in blows],
        Counter(),
    )
    while dealt.total() < MOST_BLOWS and not calm.wait(rng.uniform(1, 3)):
        [name] = rng.choices(list(blows), weights)
        blows[name]()
        dealt[name] += 1
    return dealt


def count_up(stack, runs, receipts):
    def is_still(status):
        return status["attempts"][-1]["status"] not in MOVING

    with suppress(AssertionError):
        eventually(
            lambda: all(is_still(stack.status(r)) for r in receipts),
            SETTLE_SECONDS,
            2,
            httpx.HTTPError,
        )
    rows, tally = (
        Counter(row["memory"] for row in stack.rows()),
        Counter(lost=0, stuck=0, doubled=0),
    )
    for (name, _, expected), receipt in zip(runs, receipts, strict=True):
        status = stack.status(receipt)
        states = [attempt["status"] for attempt in status["attempts"]]
        tally["retries"] += states.count("failed")
        if states[-1] not in ("accepted", "rejected"):
            tally["stuck"] += 1
        elif rows[name] > (expected == "accepted") or len(states) - states.count("failed") > 1:
            tally["doubled"] += 1
        elif status["status"] != expected or rows[name] < (expected == "accepted"):
            tally["lost"] += 1
        else:
            tally["lost"] += stack.archive_sha256(receipt) != receipt["sha256"]
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedded", action="store_true")
    args = parser.parse_args()
    rng, calm, began = random.Random(args.seed), Event(), time.monotonic()
    runs = plan(args.count, rng)
    with ExitStack() as cleanup:
        running = None if args.embedded else cleanup.enter_context(services.production())
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        stack = cleanup.enter_context(Stack(folder, running, workers=2, MEMBOARD_LEASE_SECONDS="4"))
        with ThreadPoolExecutor(1) as wrecker, ThreadPoolExecutor(3) as clients:
            blows = wrecker.submit(wreak, stack, rng, calm)
            try:
                receipts = list(clients.map(lambda run: send(stack, *run), runs))
            finally:
                calm.set()
        tally = count_up(stack, runs, receipts)
    print(
        f"{len(runs)} submissions in {time.monotonic() - began:.0f} s; blows: {dict(blows.result())}"
    )
    print(", ".join(f"{name} {count}" for name, count in tally.items()))
    return any(tally[name] for name in ("lost", "stuck", "doubled"))


if __name__ == "__main__":
    sys.exit(main())
