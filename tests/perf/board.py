"""The board with 1,000 and with 10,000 synthetic results. Needs wrk.

python -m tests.perf.board [--production]
"""

import gzip
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, nullcontext
from http.client import HTTPConnection
from pathlib import Path

from tests.support import services
from tests.support.stack import Stack

BOARD = "/benchmarks/dolphinbench/"
EXPORT = "/api/v1/benchmarks/dolphinbench/results.csv"
FILTERS = (
    "harness=hermes",
    "model=gpt-5.6-luna&sort=cost",
    "trust=validated&sort=-alex",
    "q=system 1",
)
SEED = """
import random
from django.db import connection
from leaderboard.models import Release, Result, Run
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import cohort_for
from leaderboard.board_lock import changing_board
rng = random.Random({count})
names = Names()
release = Release.objects.get(benchmark="dolphinbench", is_current=True)
results = []
cohorts = {{}}
for _ in range({count} - Result.objects.count()):
    harness = rng.choices(["Hermes", "Claude Code", f"Own {{rng.randrange(40)}}"], [7, 2, 1])[0]
    model = rng.choices(["gpt-5.6-luna", "minimax-m3", f"model-{{rng.randrange(8)}}"], [5, 2, 3])[0]
    name = f"Synthetic system {{rng.randrange(2000)}}"
    score = rng.randrange(100, 550) / 6
    metrics = dict.fromkeys(("morgan", "alex", "riley"), score)
    run = Run(
        release=release, origin="uploaded", memory=name, memory_key=name,
        declared={{"harness": harness, "model": model, "effort": "high"}},
        method="A method note. " * 30,
    )
    result = Result(
        scored_run=run, release=release, trust="validated", score=score, items=600, is_listed=True,
        cost=rng.uniform(5, 900), median_latency=rng.uniform(9, 99), p95_latency=120,
        metrics=metrics, questions=600, summary={{"metrics": metrics, "other": "figures " * 100}},
    )
    cohort = cohort_for(result, names)
    result.cohort = cohorts.setdefault(cohort.pk, cohort)
    result.is_ranked = cohort.is_ranked
    results.append(result)
with changing_board():
    for cohort in cohorts.values():
        cohort.save()
    Run.objects.bulk_create([result.scored_run for result in results], 500)
    Result.objects.bulk_create(results, 500)
if connection.vendor == "postgresql":
    connection.cursor().execute("VACUUM ANALYZE")
"""


# This regroups the seeded results as 500 uploads, each on a harness of its own.
INTO_STUDIES = """
from leaderboard.board_lock import changing_board
from leaderboard.models import Cohort, Run
from leaderboard.runs.saving import regroup
keys = list(Run.objects.filter(origin="uploaded").values_list("pk", flat=True))
with changing_board():
    for number in range(500):
        declared = {"harness": f"Rig {number}", "model": "gpt-5.6-luna", "effort": "high"}
        own = Run.objects.filter(pk__in=keys[number::500])
        own.update(author_without_team=f"upload {number}", declared=declared)
    regroup()
assert Cohort.objects.exclude(study_by="").count() == 500
"""


def uncached_seconds(stack, query):
    """A page number that is not a number gives the first page, under an address of its own."""
    times = []
    for _ in range(15):
        began = time.perf_counter()
        stack.http.get(f"{BOARD}?{query}&page=x{began}").raise_for_status()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def repeated_seconds(stack):
    """Medians of requests taken in turn on one connection. Bodies are read, and not inflated."""
    with closing(HTTPConnection("127.0.0.1", stack.port)) as connection:

        def get(path, headers, status):
            began = time.perf_counter()
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            response.read()
            assert response.status == status
            return time.perf_counter() - began, response.headers["ETag"]

        _, etag = get(EXPORT, {}, 200)
        requests = {
            "/healthz": ("/healthz", {}, 200),
            "CSV, gzipped": (EXPORT, {"Accept-Encoding": "gzip"}, 200),
            "CSV, plain": (EXPORT, {}, 200),
            "CSV, 304": (EXPORT, {"If-None-Match": etag}, 304),
        }
        rounds = [[get(*request)[0] for request in requests.values()] for _ in range(300)]
    return dict(zip(requests, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def requests_a_second(url):
    command = ["wrk", "-t1", "-c8", "-d2s", "-H", "Accept-Encoding: gzip", url]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in output
    return float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1])


def median_rates(urls):
    """Takes the addresses in turn, so that a slow moment of the machine falls on each alike."""
    rounds = [[requests_a_second(url) for url in urls] for _ in range(9)]
    return map(statistics.median, zip(*rounds, strict=True))


def main(context):
    with context() as running, tempfile.TemporaryDirectory() as folder:
        with Stack(Path(folder), running, MEMBOARD_LEASE_SECONDS="30") as stack:
            times = []
            for count in (1000, 10_000):
                seeded = stack.run("manage", "shell", "-c", SEED.format(count=count))
                assert not seeded.stderr, seeded.stderr
                times.append([uncached_seconds(stack, query) for query in FILTERS])
            repeated = repeated_seconds(stack)
            for name, seconds in repeated.items():
                print(f"{name}: {seconds * 1000:.2f} ms, {seconds / repeated['/healthz']:.2f}x")
            weight = len(gzip.compress(stack.http.get(BOARD).content))
            board, health = median_rates([stack.url + BOARD, f"{stack.url}/healthz"])
            before = uncached_seconds(stack, "")
            regrouped = stack.run("manage", "shell", "-c", INTO_STUDIES)
            assert not regrouped.stderr, regrouped.stderr
            after = uncached_seconds(stack, "")
        print(f"In 500 studies: {after * 1000:.0f} ms, {after / before:.2f}x the board without")
        for query, few, many in zip(FILTERS, *times, strict=True):
            print(
                f"?{query}: {few * 1000:.0f} ms with 1,000, "
                f"{many * 1000:.0f} ms with 10,000: {many / few:.2f}x"
            )
        print(
            f"Board {board:.0f} requests/s, /healthz {health:.0f}: {board / health:.2f}x. "
            f"HTML {weight / 1000:.0f} KB"
        )


if __name__ == "__main__":
    main(services.production if "--production" in sys.argv else nullcontext)
