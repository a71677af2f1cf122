import pytest

from leaderboard.releases.installing import install
from submissions.judging import asking, ledger
from submissions.uploads.stores import part_store
from tests.support.judge import StandIn
from tests.support.judged_runs import write_questions
from validation.registry import BENCHMARKS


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
