"""Question pages and outcomes.csv with 1,000 full runs: `python -m tests.perf.questions`.

The release is made up, with LoCoMo's 1,540 questions. Every page is timed uncached, in one process.
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 1000
QUESTIONS = 1540
ROUNDS = 15
BOARD = "/benchmarks/locomo/?release=made-up"
OUTCOMES = "/api/v1/benchmarks/locomo/outcomes.csv?release=made-up"
PAGES = {
    "a question": "/benchmarks/locomo/questions/conv-26_q700?release=made-up",
    "the index": "/benchmarks/locomo/questions/?release=made-up",
    "the index, hardest first": "/benchmarks/locomo/questions/?release=made-up&sort=difficulty",
}


def fill(folder):
    from leaderboard.board_lock import board_locked
    from leaderboard.models import Origin, Run, Trust
    from leaderboard.releases.installing import install
    from leaderboard.runs.scoring import add_result, record_report
    from memboard.installation import prepare_database
    from validation.registry import BENCHMARKS
    from validation.report import ItemOutcome, Line, Report

    prepare_database()
    rows = [
        {
            "question": f"What happened on day {day}?",
            "answer": f"Event {day}",
            "category": day % 4 + 1,
        }
        for day in range(QUESTIONS)
    ]
    (folder / "questions.json").write_text(json.dumps([{"sample_id": "conv-26", "qa": rows}]))
    release = install(BENCHMARKS["locomo"], folder / "questions.json", "made-up", synthetic=True)
    questions = list(release.questions.values_list("key", "group"))
    chance = random.Random(1)
    for number in range(RUNS):
        skill = chance.uniform(0.3, 0.9)
        lines = [Line("Answer", f"Run {number} gives an answer of the usual length. " * 3)]
        outcomes = [
            ItemOutcome(*each, float(chance.random() < skill), "", lines) for each in questions
        ]
        score = 100 * statistics.mean(outcome.score for outcome in outcomes)
        summary = {"score": score, "items": QUESTIONS, "metrics": {}}
        declared = {"harness": "Mem0 paper", "model": f"model-{number % 5}"}
        run = Run(release=release, origin=Origin.UPLOADED, memory=f"Memory {number}")
        run.declared = declared
        run.evidence_public = True
        with board_locked():
            result = add_result(run, release, Trust.VALIDATED)
            record_report(result, Report(summary=summary, outcomes=outcomes), "made up")


def uncached_ms(client, address):
    from leaderboard.board_lock import changing_board

    with changing_board():
        pass
    started = time.perf_counter()
    assert client.get(address).status_code == 200
    return 1000 * (time.perf_counter() - started)


def measure():
    from django.test import Client

    client = Client(headers={"Host": "localhost"})
    started = time.perf_counter()
    length = sum(map(len, client.get(OUTCOMES).streaming_content))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"outcomes.csv: {length / 2**20:.1f} MiB in {seconds:.2f} s, process peak {peak:.0f} MiB")
    times = {address: [] for address in (BOARD, *PAGES.values())}
    for _ in range(ROUNDS):
        for address, own in times.items():
            own.append(uncached_ms(client, address))
    board = statistics.median(times[BOARD])
    print(f"the board: {board:.0f} ms")
    ratios = {name: statistics.median(times[address]) / board for name, address in PAGES.items()}
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:.2f} times the board")
    return peak < 150 and max(ratios.values()) <= 3


def main():
    if len(sys.argv) == 1:  # each step has a process of its own, so that the peak is the export's
        with tempfile.TemporaryDirectory() as folder:
            step = [sys.executable, "-m", "tests.perf.questions", folder]
            subprocess.run([*step, "fill"], check=True)
            sys.exit(subprocess.run([*step, "measure"]).returncode)
    import django

    folder, step = sys.argv[1:]
    os.environ |= {"DJANGO_SETTINGS_MODULE": "memboard.settings", "MEMBOARD_DATA_DIR": folder}
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    if step == "fill":
        fill(Path(folder))
    elif not measure():
        sys.exit("Past the target: three times the board, and 150 MiB.")


if __name__ == "__main__":
    main()
