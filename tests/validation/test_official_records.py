"""Reading the records of DolphinBench's official runs."""

import json

from tests.support.mirror import write_official_run
from validation.dolphinbench.grading import NO_CALL
from validation.dolphinbench.official import CHECK_FAILED, read_runs


def test_failed_test_with_no_tool_calls_key_made_no_call(tmp_path):
    folder = write_official_run(tmp_path, "hermes/model/mem0", "Mem0", {"alex": ()})
    tests = [
        {"id": "001", "passed": False},
        {"id": "002", "passed": False, "tool_calls": []},
        {"id": "003", "passed": False, "tool_calls": [{"tool": "send_email"}]},
        {"id": "004", "passed": True},
    ]
    (folder / "alex/tests.json").write_text(json.dumps({"tests": tests}))
    [run] = read_runs(tmp_path)
    assert [outcome.failure for outcome in run.outcomes] == [NO_CALL, NO_CALL, CHECK_FAILED, ""]
