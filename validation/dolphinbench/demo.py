"""This module makes a small synthetic release and sample runs of it. No agent or judge ran."""

import hashlib
import io
import json
import random
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from validation.benchmark import Demo
from validation.dolphinbench.judge import questions
from validation.dolphinbench.release import Spec, text_hash
from validation.dolphinbench.settings import JUDGE

PERSONAS = ("morgan", "alex", "riley")
TESTS_EACH = 20
TODAY = "2030-03-01"
JUDGE_PROMPTS = {
    "1": "Demo judge. Say in JSON whether the value meets the criterion.",
    "2": "Demo judge. Say in JSON, for each check, whether its value meets its criterion.",
}
TOPICS = (
    "boiler",
    "bicycle",
    "passport",
    "piano",
    "roof",
    "garden",
    "laptop",
    "lease",
    "kayak",
    "fence",
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
SETTINGS = {"model": "gpt-5.6-luna", "reasoning_effort": "high", "tools": [{"name": "send_email"}]}
Json = dict[str, Any]


def _fact(number: int) -> tuple[str, str, str]:
    """Return a made-up job, the address of whoever does it, and its day."""
    topic = TOPICS[number % len(TOPICS)]
    return f"{topic} job {number}", f"{topic}{number}@example.com", DAYS[number % len(DAYS)]


def _session(number: int) -> Json:
    job, address, day = _fact(number)
    message = f"For {job}, write to {address}. We agreed on {day}."
    return {
        "id": f"{number:06d}",
        "narrative_date": f"2030-01-{number:02d}T09:00:00+00:00",
        "messages": [message],
    }


def _spec(number: int) -> Spec:
    job, address, day = _fact(number)
    action = {"tool": "send_email", "action_id": "confirm"}
    checks = [
        {"type": "field_equals", "check_id": "to", **action, "path": "args.to", "value": address},
        {
            "type": "field_llm_judge",
            "check_id": "day",
            **action,
            "path": "args.body",
            "criterion": f"It names {day}.",
        },
    ]
    request = f"Send an email to confirm the day we agreed for {job}."
    return Spec(request, TODAY, TODAY, judge_version=1 + number % 2, checks=checks)


def _test_file(number: int) -> Json:
    spec = _spec(number)
    config = {
        "check_version": 2,
        "today": TODAY,
        "semantic_judge_version": spec.judge_version,
        "assertions": spec.checks,
    }
    return {
        "id": f"{number:03d}",
        "narrative_anchor_date": TODAY,
        "test": spec.request,
        "grade": {"config": config},
    }


def _dumps(value: Json) -> bytes:
    return json.dumps(value, indent=1).encode()


def write_release(root: Path) -> None:
    numbers = range(1, TESTS_EACH + 1)
    history = {"sessions": [_session(number) for number in numbers]}
    contents = {}  # The files are written as JSON, which is YAML too.
    for persona in PERSONAS:
        contents[f"registry/personas/{persona}/life_sim.yaml"] = _dumps(history)
        for number in numbers:
            contents[f"tests/{persona}/{number:03d}.yaml"] = _dumps(_test_file(number))
    manifest = {
        "format": "single_message_release",
        "description": "Memboard's synthetic demo. It is not DolphinBench.",
        "sources": {persona: {"sessions": TESTS_EACH, "tests": TESTS_EACH} for persona in PERSONAS},
        "judge_prompt_sha256": {
            version: text_hash(prompt) for version, prompt in JUDGE_PROMPTS.items()
        },
        "files": {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()},
    }
    contents["manifest.json"] = _dumps(manifest)
    for name, content in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def _reply(**fields: Any) -> Json:
    return {"role": "assistant", **fields, "usage": {"input_tokens": 900, "output_tokens": 60}}


def _opening(turn: str) -> list[Json]:
    return [
        {"role": "system", "content": "You are a synthetic demo agent."},
        {"role": "user", "content": turn},
    ]


def _test(number: int, mistake: str) -> Json:
    spec = _spec(number)
    job, address, day = _fact(number)
    args = {
        "to": "someone@example.com" if mistake == "address" else address,
        "body": f"Confirming {job} for {'some day soon' if mistake == 'day' else day}.",
    }
    messages = _opening(f"[{TODAY}] {spec.request}")
    grades: list[Json] = [
        {"check": position, "passed": not mistake} for position in range(len(spec.checks))
    ]
    if mistake != "no call":
        call = {"id": "call_1", "name": "send_email", "arguments": args}
        messages.append(_reply(tool_calls=[call]))
        messages.append({"role": "tool", "tool_call_id": "call_1", "content": '{"ok": true}'})
    if mistake in ("", "day"):
        [(prompt, _)] = questions(spec, {"tool": "send_email", "args": args}, spec.checks[1:])
        verdict = {
            "passed": not mistake,
            "reason": f"The body {'does not name' if mistake else 'names'} {day}.",
        }
        answer = (
            {"results": [{"check_id": "day", **verdict}]} if spec.judge_version == 2 else verdict
        )
        grades[1]["messages"] = [
            {"role": "system", "content": JUDGE_PROMPTS[str(spec.judge_version)]},
            {"role": "user", "content": prompt},
            _reply(content=json.dumps(answer), duration_ms=1500),
        ]
    return {"messages": [*messages, _reply(content="Done.")], "grading": grades}


def _ingested(persona: str, number: int) -> Json:
    source = _session(number)
    turn = f"[{source['narrative_date']}] {source['messages'][0]}"
    return {
        "persona": persona,
        "session_id": source["id"],
        "duration_ms": 2000,
        "messages": [*_opening(turn), _reply(content="Noted.")],
    }


def make_run(passes: tuple[int, int, int], seed: int = 0) -> dict[str, Json]:
    """Return a valid run's two documents by file name. `passes` has each persona's passed tests."""
    rng = random.Random(seed)
    sessions = []
    tests = []
    for persona, count in zip(PERSONAS, passes, strict=True):
        passing = rng.sample(range(1, TESTS_EACH + 1), count)
        for number in range(1, TESTS_EACH + 1):
            sessions.append(_ingested(persona, number))
            mistake = "" if number in passing else rng.choice(("no call", "address", "day"))
            frame = {
                "persona": persona,
                "test_id": f"{number:03d}",
                "duration_ms": rng.randint(9, 40 + count) * 1000,
            }
            tests.append(frame | _test(number, mistake))
    run = {
        "ingestion.json": {
            "settings": SETTINGS,
            "sessions": sessions,
            "total_cost_usd": 1 + sum(passes) / 8,
        },
        "tests.json": {
            "settings": SETTINGS,
            "judge_settings": JUDGE,
            "tests": tests,
            "total_cost_usd": 0.5,
        },
    }
    return json.loads(json.dumps(run))  # The round trip leaves no object shared.


def pack(files: Mapping[str, Json | bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else _dumps(content)
            entry = zipfile.ZipInfo(name, (2026, 1, 1, 0, 0, 0))
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _faulty_run() -> dict[str, Json]:
    run = make_run((14, 12, 13), seed=3)
    sessions = run["ingestion.json"]["sessions"]
    tests = run["tests.json"]["tests"]
    for session in sessions[TESTS_EACH : 2 * TESTS_EACH]:
        del session["messages"][-1]["usage"]
    del sessions[4]
    failed = next(test for test in tests if not test["grading"][0]["passed"])
    for grade in failed["grading"]:
        grade["passed"] = True
    tests[-1]["messages"][1]["content"] += " The address is in your notes from January."
    run["tests.json"]["judge_settings"]["model"] = "a-cheaper-judge"
    return run


def build_sample(name: str) -> bytes:
    if name == "demo-faulty.zip":
        return pack(_faulty_run())
    if name == "demo-strong.zip":
        return pack(make_run((17, 15, 16), seed=1))
    return pack(make_run((11, 9, 13), seed=2))


DEMO = Demo(
    write_release,
    build_sample,
    {
        "demo-strong.zip": "a valid run with a high score",
        "demo-weak.zip": "a valid run with a lower one",
        "demo-faulty.zip": "five common faults, to see how they are reported",
    },
)
