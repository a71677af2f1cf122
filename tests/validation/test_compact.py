import io
import json
import zipfile

import pytest

from tests.support.runs import check, found
from validation.dolphinbench import compact, demo
from validation.findings import Fault
from validation.limits import Limits


def rewritten(direction, run):
    target = io.BytesIO()
    direction(io.BytesIO(demo.pack(run)), target, Limits(), lambda share: None)
    with zipfile.ZipFile(target) as packed:
        return {name: json.loads(packed.read(name)) for name in packed.namelist()}


@pytest.fixture
def bulky(run):
    tools = [{"name": "recall", "description": "é🐬\ud83d " * 50}]
    for document, key in zip(run.values(), ("sessions", "tests"), strict=True):
        for number, record in enumerate(document[key]):
            own = {**document["settings"], "tools": tools, "temperature": (1, 1.0, 0)[number % 3]}
            record["messages"][-1] = {"settings": own, **record["messages"][-1]}
    run["ingestion.json"]["sessions"][0]["messages"][0]["content"] = [
        {"text": 10**30, "zero": -0.0}
    ]
    return run


def test_each_distinct_value_is_written_once(bulky):
    tests = rewritten(compact.compact, bulky)["tests.json"]
    assert ascii([settings["temperature"] for settings in tests["settings_table"]]) == "[1, 1.0, 0]"
    assert tests["system_prompts"] == ["You are a synthetic demo agent."]
    assert tests["tests"][0]["messages"][0] == {"role": "system", "content_ref": 0}
    assert tests["tests"][0]["grading"] == bulky["tests.json"]["tests"][0]["grading"]


def test_round_trip_keeps_every_value_and_key_order(bulky):
    assert ascii(rewritten(compact.expand, rewritten(compact.compact, bulky))) == ascii(bulky)


@pytest.mark.parametrize("tables_first", [False, True])
def test_compact_form_gets_the_same_report(index, bulky, tables_first):
    bulky["tests.json"]["tests"][5]["messages"][-1]["settings"]["model"] = "other"
    small = rewritten(compact.compact, bulky)
    small["tests.json"]["settings_table"].append({"model": "never used"})
    if tables_first:
        small = {name: dict(reversed(document.items())) for name, document in small.items()}
    ours = check(index, small)
    full = check(index, bulky)
    assert ours.verdict() == full.verdict()
    assert ours.outcomes == full.outcomes
    strict = check(index, small, strict=True)
    assert {problem.code for problem in strict.problems} == {"compact_form"}


@pytest.mark.parametrize(
    ("position", "change"),
    [
        (-1, {"settings_ref": 3}),
        (-1, {"settings_ref": -1}),
        (-1, {"settings_ref": True}),
        (0, {"content_ref": "0"}),
        (0, {"content": "Both."}),
        (1, {"settings_ref": 0}),
    ],
)
def test_bad_reference_is_a_located_problem(index, bulky, position, change):
    small = rewritten(compact.compact, bulky)
    small["tests.json"]["tests"][7]["messages"][position].update(change)
    assert found(check(index, small).problems) == [("bad_reference", "tests/morgan/008")]
    with pytest.raises(Fault, match="_ref"):
        rewritten(compact.expand, small)


def test_compacting_twice_is_refused(bulky):
    with pytest.raises(Fault, match="compact already"):
        rewritten(compact.compact, rewritten(compact.compact, bulky))
