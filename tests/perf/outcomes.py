"""Outcomes and evidence of 10,000 synthetic runs of 1,540 questions, on SQLite.

python -m tests.perf.outcomes [RUNS]
"""

import os
import random
import sys
import time
import timeit
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.db import transaction  # noqa: E402

from leaderboard.models import Cohort, Question, Release, Result, Run  # noqa: E402
from leaderboard.runs import outcomes  # noqa: E402
from memboard.installation import prepare_database  # noqa: E402
from validation.report import ItemOutcome, Line  # noqa: E402

QUESTIONS = 1540
rng = random.Random(1)
WORDS = ["".join(rng.choices("abcdefghiklmnoprstuw", k=rng.randint(2, 8))) for _ in range(3000)]


def words(count):
    return " ".join(rng.choices(WORDS, k=count))


def synthetic_outcome(number):
    lines = [Line("Question", words(10)), Line("Gold", words(5)), Line("Answer", words(12))]
    if rng.random() < 0.75:
        return ItemOutcome(f"q{number}", "group", 1.0, "", lines)
    return ItemOutcome(f"q{number}", "group", 0.0, "Judge said no", lines)


def add_runs(release, count):
    """Gives the last result, and the median time that storing one's outcomes took."""
    items = [synthetic_outcome(number) for number in range(QUESTIONS)]
    cohort = Cohort.objects.first()
    times = []
    for _ in range(count):
        began = time.perf_counter()
        with transaction.atomic():
            run = Run.objects.create(release=release, origin="uploaded", memory="Synthetic")
            result = Result.objects.create(
                scored_run=run, release=release, cohort=cohort, score=75, items=QUESTIONS
            )
            outcomes.store_outcomes(result, items)
        times.append(time.perf_counter() - began)
    return result, median(times)


def seconds(job):
    return median(timeit.repeat(job, number=1, repeat=9))


def measure(release, count):
    result, storing = add_runs(release, count)
    question = release.questions.last()
    return {
        "storing a run": storing,
        "one question, across runs": seconds(lambda: outcomes.outcomes_on(question)),
        "one item's evidence": seconds(lambda: outcomes.evidence_for(result, question.key)),
    }


def main(runs):
    prepare_database()
    release = Release.objects.create(benchmark="locomo", name="synthetic", is_synthetic=True)
    Question.objects.bulk_create(
        Question(release=release, position=number, key=f"q{number}", group="group")
        for number in range(QUESTIONS)
    )
    few = measure(release, runs // 10)
    many = measure(release, runs - runs // 10)
    for name in few:
        ratio = many[name] / few[name]
        print(f"{name}: {many[name] * 1000:.0f} ms, {ratio:.1f}x that with a tenth of the runs")
    size = (settings.DATA_DIR / "memboard.sqlite3").stat().st_size
    print(f"The database holds {size / runs / 1024:.0f} KiB for each of {runs:,} runs")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
