import io
import os
from dataclasses import fields

import pytest

from leaderboard.releases.installing import install
from submissions.judging import asking, ledger
from submissions.judging import worker as judging_worker
from submissions.queue import worker
from submissions.uploads.stores import part_store
from tests.support.judge import StandIn
from tests.support.judged_runs import write_questions
from validation.benchmark import Job
from validation.registry import BENCHMARKS, benchmark_for


@pytest.fixture
def stand_in(db, settings, monkeypatch):
    monkeypatch.setattr(asking, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(asking, "TICK", 0.005)
    monkeypatch.setattr(ledger, "LOOK_SECONDS", 0)
    monkeypatch.setattr("memboard.management.commands.judge.prepare_database", lambda: None)
    with StandIn() as running:
        running.use(settings)
        yield running


@pytest.fixture
def locomo(db, tmp_path):
    """A release of 12 questions."""
    part_store().prepare()
    return install(BENCHMARKS["locomo"], write_questions(tmp_path, 12), "v1")


@pytest.fixture
def validator_in_process(monkeypatch):
    """The real validator without its child process, whose start would be most of a test's time."""

    def run_validator(file, job, progress, should_stop):
        options = {each.name: job[each.name] for each in fields(Job) if each.name in job}
        benchmark = benchmark_for(job["benchmark"], job["declaration"])
        data = os.pread(file.fileno(), 1 << 30, 0)
        return benchmark.engine().validate(io.BytesIO(data), Job(**options)), 0

    monkeypatch.setattr(worker, "run_validator", run_validator)
    monkeypatch.setattr(judging_worker, "run_validator", run_validator)
