"""The generator of the real-size run, on a tiny history."""

import pytest

from tests.perf import make_run
from tests.support.runs import check
from validation.dolphinbench import DOLPHINBENCH
from validation.indexes import compile_release


@pytest.mark.parametrize(
    ("options", "passes"),
    [([], [163, 138, 150]), (["--shape", "lean", "--passes", "0,7,200"], [0, 7, 200])],
    ids=["hermes", "lean"],
)
def test_generated_run_is_strictly_valid_and_passes_the_tests_asked_for(tmp_path, options, passes):
    make_run.main([str(tmp_path), "--history", "0.001", "--level", "1", *options])
    _, index = compile_release(DOLPHINBENCH, tmp_path / "release")
    report = check(index, (tmp_path / "submission.zip").read_bytes(), strict=True)
    assert report.problems == []
    assert report.notes == []
    assert report.summary["items"] == 600
    assert list(report.summary["passes_by_persona"].values()) == passes
