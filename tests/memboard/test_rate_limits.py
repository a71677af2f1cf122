"""Downloads that meet a rate limit, or are interrupted, at a mirror on loopback."""

import io
import sys
import time
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from memboard import progress
from memboard.downloads import transfer
from memboard.downloads.official_runs import download_runs
from memboard.downloads.rate_limits import seconds_to_wait
from memboard.downloads.releases import official_release
from tests.support.mirror import Mirror, write_official_run
from validation.registry import BENCHMARKS

LIMITED = "dolphinbench/tests/alex/007.yaml"


@pytest.fixture
def mirror(tmp_path, monkeypatch, release_folder):
    with Mirror(tmp_path / "mirror") as running:
        running.offer("dolphinbench", release_folder)
        running.pin(monkeypatch)
        yield running


@pytest.fixture
def clock(monkeypatch):
    """A clock for the countdown, on which sleeping takes no time."""
    clock = SimpleNamespace(now=0)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def fetch(tmp_path):
    return official_release(BENCHMARKS["dolphinbench"], tmp_path / "cache")


def interrupt(seconds):
    raise KeyboardInterrupt


def test_block_of_over_half_an_hour_is_waited_out(mirror, clock, tmp_path, capsys):
    mirror.faults[LIMITED] = [429] * 10
    assert (fetch(tmp_path) / "tests/alex/007.yaml").is_file()
    assert clock.now == 60 + 120 + 240 + 7 * 300
    printed = capsys.readouterr().err
    assert printed.count("Repeating the command resumes") == 1
    assert "Trying again in 2:00.\nTrying again in 1:30.\n" in printed


def test_terminal_counts_down_each_second(mirror, clock, tmp_path, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    mirror.faults[LIMITED] = [(429, {"Retry-After": 3})]
    fetch(tmp_path)
    for left in ("0:03", "0:02", "0:01"):
        assert f"Trying again in {left}" in terminal.getvalue()


@pytest.mark.parametrize("headers", [{"Retry-After": 60}, {"X-RateLimit-Remaining": 0}])
def test_403_that_names_a_rate_limit_is_waited_out(mirror, clock, tmp_path, headers):
    mirror.faults[LIMITED] = [(403, headers)]
    fetch(tmp_path)
    assert clock.now == 60


def test_plain_403_is_not_waited_for(mirror, clock, tmp_path):
    mirror.faults[LIMITED] = [403]
    with pytest.raises(transfer.DownloadError, match="403 Forbidden"):
        fetch(tmp_path)
    assert clock.now == 0


@pytest.mark.parametrize(
    ("named", "seconds"), [("1800", 1800), ("9" * 5000, 3600), ("0", 60), ("soon", 60)]
)
def test_wait_is_the_one_that_the_server_names_within_reason(named, seconds):
    assert seconds_to_wait(httpx.Headers({"Retry-After": named}), 0) == seconds


def test_server_may_name_the_time_at_which_the_limit_ends():
    end = int(time.time()) + 900
    as_date = {"Retry-After": formatdate(end, usegmt=True)}
    as_reset = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(end)}
    for headers in (as_date, as_reset):
        assert 850 < seconds_to_wait(httpx.Headers(headers), 0) <= 900


def test_release_interrupted_while_waiting_resumes(mirror, clock, tmp_path):
    clock.sleep = interrupt
    mirror.faults[LIMITED] = [429]
    with pytest.raises(KeyboardInterrupt):
        fetch(tmp_path)
    fetch(tmp_path)
    assert len(mirror.requests) == len(set(mirror.requests)) + 1


def test_official_runs_interrupted_while_waiting_resume(mirror, clock, tmp_path):
    benchmark = BENCHMARKS["dolphinbench"]
    runs = benchmark.official_runs()
    for paths in runs.files:
        name = paths[0].removeprefix("results/").removesuffix("/configuration.json")
        passed = dict.fromkeys(("morgan", "alex", "riley"), ())
        write_official_run(mirror.folder / "dolphinbench", name, "Mem0", passed, tests_each=1)
    clock.sleep = interrupt
    mirror.faults[f"dolphinbench/{runs.files[5][2]}"] = [429]
    cache = tmp_path / "cache"
    with pytest.raises(KeyboardInterrupt):
        download_runs(benchmark, runs, tmp_path / "first", cache=cache)
    assert download_runs(benchmark, runs, tmp_path / "second", cache=cache) == []
    assert len(mirror.requests) == 13 * 4 + 1
    assert [len(run.outcomes) for run in runs.read(tmp_path / "second")] == [3] * 13
    assert list((cache / "downloads").iterdir()) == []
