"""Sends mixed submissions to two workers amid random faults. Counts the lost, stuck and doubled.

A hostile submitter keeps sending files that run into the validator's time limit. Before the faults
begin, an honest run's wait is measured without it and with it.

python -m tests.faults.soak [--count 200] [--seed 1] [--embedded]
"""

import argparse
import os
import random
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event

import httpx
import redis

from tests.support import services
from tests.support.runs import own_archive, slow_archive, with_ballast, with_comment
from tests.support.services import eventually
from tests.support.stack import UNSETTLED, Stack
from validation.dolphinbench import demo
from validation.limits import MIB

MOST_FAULTS = 150
SETTLE_SECONDS = 300
VALIDATOR_SECONDS = 12
HOSTILE = "192.0.2.66"
HOSTILE_BACKLOG = 6  # more than the two workers have slots
WAITS_MEASURED = 9
MOST_WAIT_RATIO = 3
KIND_WEIGHTS = {"valid": 8, "slow": 4, "twin": 3, "faulty": 2, "cut": 1, "withdrawn": 2}


def plan(total, rng):
    """Each submission's name, bytes and right status. Twins share a name, and must share a row."""
    faulty = demo.build_sample("demo-faulty.zip")
    runs = []
    for number in range(total):
        [kind] = rng.choices(list(KIND_WEIGHTS), KIND_WEIGHTS.values())
        name = f"run{number}"
        accepted = [run for run in runs if run[2] == "accepted"]
        if kind == "twin" and accepted:
            runs.append(rng.choice(accepted[-3:]))
        elif kind == "faulty":
            runs.append((name, faulty, "rejected"))
        elif kind == "cut":
            runs.append((name, faulty[:-200], "rejected"))
        else:
            data = slow_archive(name) if kind == "slow" else own_archive(name)
            runs.append((name, data, "withdrawn" if kind == "withdrawn" else "accepted"))
    return runs


def send(stack, name, data, status, address):
    def persist(action):
        return eventually(action, seconds=SETTLE_SECONDS, pause=0.3, errors=httpx.HTTPError)

    receipt = persist(lambda: stack.send(data, name, address=address))
    persist(lambda: stack.call(receipt, "POST", "/complete").raise_for_status())
    if status == "withdrawn":
        persist(lambda: stack.call(receipt, "DELETE").raise_for_status())
    time.sleep(1)  # so that the queue stays short and faults hit every stage
    return receipt


@contextmanager
def hostile_submitter(stack):
    """Keeps a backlog of files that take all the time allowed, beside uploads that send nothing.

    Its validators are frozen to make them take that long, so they hold a slot but use no CPU.
    """
    done = Event()
    data = with_ballast(slow_archive(), bytes(MIB))  # the only file of its size

    def submit():
        backlog = []
        for number in count():
            with suppress(httpx.HTTPError):
                backlog = [one for one in backlog if stack.status(one)["status"] in UNSETTLED]
                if len(backlog) < HOSTILE_BACKLOG:
                    file = with_comment(data, f"{number:08}")
                    backlog.append(stack.upload(file, "hostile", address=HOSTILE))
                    stack.begin(file, "hostile", address=HOSTILE)
                    continue
            if done.wait(1):
                return

    def freeze():
        size = len(with_comment(data, "0" * 8))
        while not done.wait(0.02):
            with suppress(OSError, AttributeError):  # a worker or its child has just ended
                for pid in (pid for worker in stack.workers for pid in worker.children()):
                    if validated_size(pid) == size:
                        os.kill(pid, signal.SIGSTOP)

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(submit), pool.submit(freeze)]
        try:
            eventually(lambda: (stack.http.get("/readyz").json()["oldest_queued_seconds"] or 0) > 2)
            yield
        finally:
            done.set()
    for job in jobs:
        job.result()


def validated_size(pid):
    """Of the file that this validator was handed. Nothing if it has not started yet."""
    *_, module, descriptor = ["", "", *Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]]
    if module != "validation.child":
        return None
    return Path(f"/proc/{pid}/fd/{descriptor}").stat().st_size


def honest_wait(stack, label):
    """The median time from Complete to the verdict."""
    waits = []
    for number in range(WAITS_MEASURED):
        name = f"{label}{number}"
        receipt = stack.send(own_archive(name), name)
        began = time.monotonic()
        stack.call(receipt, "POST", "/complete").raise_for_status()
        assert stack.settled(receipt)["status"] == "accepted"
        waits.append(time.monotonic() - began)
    return statistics.median(waits)


def send_amid_faults(stack, runs, rng):
    """Gives the receipts, and a count of the faults."""
    all_sent = Event()

    def send_one(number):
        return send(stack, *runs[number], address=f"198.51.100.{number % 5}")

    with ThreadPoolExecutor(1) as injector, ThreadPoolExecutor(3) as clients:
        faults = injector.submit(inject_faults, stack, rng, all_sent)
        try:
            receipts = list(clients.map(send_one, range(len(runs))))
        finally:
            all_sent.set()
    return receipts, faults.result()


def inject_faults(stack, rng, all_sent):
    def restart(process):
        with process.stopped():
            time.sleep(rng.uniform(0, 1.5))

    def freeze():
        worker = rng.choice(stack.workers)
        worker.signal_all(signal.SIGSTOP)
        time.sleep(rng.uniform(1, 5))
        worker.signal_all(signal.SIGCONT)

    def kill_validators():
        for pid in (pid for worker in stack.workers for pid in worker.children()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    faults = {
        "worker frozen": freeze,
        "validators killed": kill_validators,
        "worker killed": lambda: restart(rng.choice(stack.workers)),
    }
    targets = {"web": stack.web, "sweep": stack.sweep}
    if stack.services:
        targets["Redis"] = stack.services.redis
        targets["PostgreSQL"] = stack.services.postgres
        targets["store"] = stack.services.s3
        faults["Redis flushed"] = redis.from_url(stack.env["REDIS_URL"]).flushall
    for name, process in targets.items():
        faults[f"{name} killed"] = partial(restart, process)
    weights = [3 if name.startswith(("worker", "validators")) else 1 for name in faults]
    injected = Counter()
    while injected.total() < MOST_FAULTS and not all_sent.wait(rng.uniform(1, 3)):
        [name] = rng.choices(list(faults), weights)
        faults[name]()
        injected[name] += 1
    return injected


def count_up(stack, runs, receipts):
    def is_settled(receipt):
        return stack.status(receipt)["attempts"][-1]["status"] not in UNSETTLED

    with suppress(AssertionError):
        eventually(lambda: all(map(is_settled, receipts)), SETTLE_SECONDS, 2, httpx.HTTPError)
    rows = Counter(row["memory"] for row in stack.rows())
    tally = Counter(lost=0, stuck=0, doubled=0)
    for (name, _, expected), receipt in zip(runs, receipts, strict=True):
        status = stack.status(receipt)
        states = [attempt["status"] for attempt in status["attempts"]]
        retries = states.count("failed")
        verdicts = len(states) - retries
        expected_rows = 1 if expected == "accepted" else 0
        tally["retries"] += retries
        if states[-1] not in ("accepted", "rejected"):
            tally["stuck"] += 1
        elif rows[name] > expected_rows or verdicts > 1:
            tally["doubled"] += 1
        elif (
            status["status"] != expected
            or rows[name] < expected_rows
            or stack.archive_sha256(receipt) != receipt["sha256"]
        ):
            tally["lost"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedded", action="store_true")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    began = time.monotonic()
    runs = plan(args.count, rng)
    with ExitStack() as cleanup:
        running = None if args.embedded else cleanup.enter_context(services.production())
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        variables = {
            "MEMBOARD_LEASE_SECONDS": "4",
            "MEMBOARD_VALIDATOR_SECONDS": str(VALIDATOR_SECONDS),
        }
        stack = cleanup.enter_context(Stack(folder, running, workers=2, **variables))
        usual = honest_wait(stack, "alone")
        with hostile_submitter(stack):
            contested = honest_wait(stack, "contested")
            receipts, faults = send_amid_faults(stack, runs, rng)
            tally = count_up(stack, runs, receipts)
    seconds = time.monotonic() - began
    ratio = contested / usual
    print(f"{len(runs)} submissions in {seconds:.0f} s; faults: {dict(faults)}")
    print(", ".join(f"{name} {total}" for name, total in tally.items()))
    print(f"An honest wait: {usual:.2f} s alone, {contested:.2f} s contested: {ratio:.2f}x")
    return ratio >= MOST_WAIT_RATIO or any(tally[name] for name in ("lost", "stuck", "doubled"))


if __name__ == "__main__":
    sys.exit(main())
