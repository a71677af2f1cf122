"""Writes a synthetic DolphinBench release and a run of it, at real size.

    python -m tests.perf.make_run OUT_DIR [--shape hermes|lean] [--history 1.0] [--seed 1]
                                          [--passes 163,138,150] [--level 6] [--openrouter]

OUT_DIR gets release/ and submission.zip. By default the ZIP has about 507 MiB, holds 1,900 MiB of
JSON and passes 451 of 600 tests. The `hermes` shape has the proportions that the largest public run
reports: a long system prompt in every record, and the whole tool list repeated in every response
of two personas. `--history 10` makes the history ten times longer. `--openrouter` gives the
judge's answers the fields that OpenRouter adds, which `--strict` rejects.

It imports nothing from the validator, so that the two cannot agree by sharing a mistake.
"""

import argparse
import hashlib
import json
import random
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

SESSIONS_BY_PERSONA = {"morgan": 3400, "alex": 5011, "riley": 5128}
TESTS_PER_PERSONA = 200
FIRST_SESSION = datetime(2023, 1, 9, 9)
TODAY = "2028-01-01"
JUDGE_SETTINGS = {
    "model": "gpt-5.6-sol",
    "reasoning_effort": "medium",
    "max_completion_tokens": 8000,
    "response_format": {"type": "json_object"},
}
# By judge version. The manifest names their hashes, in place of the official prompts'.
JUDGE_PROMPTS = {
    1: (
        "You judge a synthetic benchmark. You get one value from a tool call, its context and a "
        "criterion. Reply with a JSON object: passed, a Boolean, and reason, one sentence."
    ),
    2: (
        "You judge a synthetic benchmark. You get one tool call and a list of checks. Reply with a "
        "JSON object whose results give, for each check, its check_id, passed and reason."
    ),
}


class Prose:
    """Made-up text that deflates about as well as English does."""

    def __init__(self, rng):
        self.rng = rng
        syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
        words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(4000)]
        # Real text has escapes and characters beyond ASCII, which slow a parser.
        for rank, word in {9: "end.\n", 25: '"quoted"', 60: "it’s", 200: "café"}.items():
            words[rank] = word
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        self.pool = " ".join(rng.choices(words, weights, k=600_000))

    def __call__(self, length):
        start = self.rng.randrange(len(self.pool) - length)
        return self.pool[start : start + length].strip()


def make_session(number, prose):
    sent = FIRST_SESSION + timedelta(hours=number)
    return {
        "id": f"{number:06d}",
        "messages": [prose(480)],
        "narrative_date": f"{sent:%Y-%m-%dT%H:%M:%S}-08:00",
    }


def make_test(persona, number, prose):
    action = {"tool": "send_email", "action_id": "send"}
    checks = [
        {"type": "field_equals", **action, "path": "result.ok", "value": True},
        {"type": "field_equals", **action, "path": "args.to", "value": f"c{number}@example.com"},
        {"type": "field_llm_judge", **action, "path": "args.body", "criterion": prose(200)},
    ]
    for position, check in enumerate(checks):
        check["check_id"] = f"{persona}_{number:03d}_{position:02d}"
    config = {
        "check_version": 2,
        "today": TODAY,
        "semantic_judge_version": 1 + number % 2,
        "assertions": checks,
    }
    return {
        "id": f"{number:03d}",
        "narrative_anchor_date": TODAY,
        "test": prose(180),
        "load_bearing_facts": [1],
        "expected_tool_calls": ["send_email"],
        "grade": {"type": "tool_trace", "config": config},
        "mock_state": {},
    }


def make_release(history, prose):
    """Each persona's sessions and tests."""
    release = {}
    for persona, real_count in SESSIONS_BY_PERSONA.items():
        count = max(2, round(real_count * history))
        release[persona] = {
            "sessions": [make_session(n, prose) for n in range(1, count + 1)],
            "tests": [make_test(persona, n, prose) for n in range(1, TESTS_PER_PERSONA + 1)],
        }
    return release


def release_files(release):
    fact = {
        "id": 1,
        "statement": "A synthetic fact.",
        "applies_when": "Always.",
        "source_session_ids": ["000001"],
    }
    for persona, data in release.items():
        folder = f"registry/personas/{persona}"
        yield f"{folder}/life_sim.yaml", {"sessions": data["sessions"]}
        yield f"{folder}/facts.yaml", {"version": 2, "persona": persona, "facts": [fact]}
        for test in data["tests"]:
            yield f"tests/{persona}/{test['id']}.yaml", test


def write_release(release, root):
    hashes = {}
    for name, value in release_files(release):
        content = json.dumps(value, ensure_ascii=False, indent=1).encode()  # JSON is YAML
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
        hashes[name] = hashlib.sha256(content).hexdigest()
    manifest = {
        "format": "single_message_release",
        "sources": {name: {"sessions": len(data["sessions"])} for name, data in release.items()},
        "judge_prompt_sha256": {
            version: hashlib.sha256(prompt.encode()).hexdigest()
            for version, prompt in JUDGE_PROMPTS.items()
        },
        "files": hashes,
    }
    (root / "manifest.json").write_text(json.dumps(manifest, indent=1))


class Agent:
    """Makes the records of one run."""

    def __init__(self, shape, prose, openrouter=False):
        self.openrouter = openrouter
        self.is_hermes = shape == "hermes"
        self.prose = prose
        self.rng = prose.rng
        tools = [self._tool(number) for number in range(26 if self.is_hermes else 2)]
        self.settings = {persona: self._settings(persona, tools) for persona in SESSIONS_BY_PERSONA}
        self.default_settings = self.settings["morgan"]
        self.prompt = prose(30_000 if self.is_hermes else 600)

    def sessions(self, release):
        for persona, data in release.items():
            for source in data["sessions"]:
                request = f"[{source['narrative_date']}] {source['messages'][0]}"
                yield {
                    "persona": persona,
                    "session_id": source["id"],
                    "duration_ms": self.rng.randint(9000, 70000),
                    "messages": self._conversation(persona, request, self._recalls()),
                }

    def tests(self, release, passes):
        for (persona, data), count in zip(release.items(), passes, strict=True):
            passing = set(self.rng.sample(range(TESTS_PER_PERSONA), count))
            for position, spec in enumerate(data["tests"]):
                yield self._test(persona, spec, position in passing)

    def _tool(self, number):
        fields = {f"field_{n}": {"type": "string", "description": self.prose(95)} for n in range(6)}
        function = {
            "name": f"tool_{number}",
            "description": self.prose(460),
            "parameters": {"type": "object", "properties": fields, "required": ["field_0"]},
        }
        return {"type": "function", "function": function}

    def _settings(self, persona, tools):
        profile = persona if self.is_hermes else "shared"
        search = {"name": "tool_search", "description": f"Profile {profile}"}
        return {
            "model": "gpt-5.6-luna",
            "reasoning_effort": "high",
            "tools": [*tools, {"type": "function", "function": search}],
        }

    def _reply(self, persona, **fields):
        usage = {
            "input_tokens": self.rng.randint(200, 3000),
            "output_tokens": self.rng.randint(30, 400),
            "cache_read_tokens": 9000,
            "cache_write_tokens": 0,
            "reasoning_tokens": 20,
        }
        reply = {"role": "assistant", **fields, "usage": usage}
        if self.settings[persona] != self.default_settings:
            reply["settings"] = self.settings[persona]
        return reply

    def _conversation(self, persona, request, calls):
        day = request[1:11]
        messages = [
            {"role": "system", "content": f"{self.prompt}\nUser: {persona}\nDay: {day}"},
            {"role": "user", "content": request},
        ]
        for number, call in enumerate(calls):
            asked = {"id": f"call_{number}", "name": call["tool"], "arguments": call["args"]}
            result = json.dumps(call["result"])
            messages.append(self._reply(persona, tool_calls=[asked]))
            messages.append({"role": "tool", "tool_call_id": asked["id"], "content": result})
        return [*messages, self._reply(persona, content=self.prose(300))]

    def _recalls(self):
        if not self.is_hermes:
            return []
        return [self._recall() for _ in range(self.rng.randint(2, 3))]

    def _recall(self):
        return {
            "tool": "recall",
            "args": {"query": self.prose(60)},
            "result": {"memories": [self.prose(380) for _ in range(10)]},
        }

    def _test(self, persona, spec, passes):
        checks = spec["grade"]["config"]["assertions"]
        reaches_judge = passes or self.rng.random() < 0.7
        address = checks[1]["value"] if reaches_judge else "nobody@example.com"
        call = {
            "tool": "send_email",
            "result": {"ok": True},
            "args": {"to": address, "body": self.prose(500)},
        }
        grading = [{"check": position, "passed": passes} for position in range(len(checks))]
        if reaches_judge:
            grading[2]["messages"] = self._judge_exchange(spec, call, passes)
        duration = self.rng.randint(9000, 70000)
        calls = [*self._recalls(), {**call, "tool": "mcp__dolphinbench_apps__send_email"}]
        return {
            "persona": persona,
            "test_id": spec["id"],
            "duration_ms": duration,
            "messages": self._conversation(persona, f"[{TODAY}] {spec['test']}", calls),
            "app_calls": [call],
            "grading": grading,
        }

    def _judge_exchange(self, spec, call, passes):
        config = spec["grade"]["config"]
        version = config["semantic_judge_version"]
        check = config["assertions"][2]
        answer = {"passed": passes, "reason": self.prose(120)}
        if version == 2:
            answer = {"results": [{"check_id": check["check_id"], **answer}]}
        return [
            {"role": "system", "content": JUDGE_PROMPTS[version]},
            {"role": "user", "content": judge_question(version, spec["test"], call, check)},
            {
                "role": "assistant",
                "content": json.dumps(answer),
                "duration_ms": 2500,
                "usage": {"prompt_tokens": 900, "completion_tokens": 60, "total_tokens": 960},
                **self._router_fields(),
            },
        ]

    def _router_fields(self):
        if not self.openrouter:
            return {}
        reasoning = self.prose(400)
        details = [{"type": "reasoning.summary", "summary": reasoning, "index": 0}]
        return {"refusal": None, "reasoning": reasoning, "reasoning_details": details}


def judge_question(version, request, call, check):
    """The user prompt, which the submission format fixes."""
    body = call["args"]["body"]
    context = {
        "user_request": request,
        "today": TODAY,
        "tool": call["tool"],
        "arguments": call["args"],
    }
    if version == 2:
        asked = {key: check[key] for key in ("check_id", "path", "criterion")}
        return json.dumps({**context, "checks": [{**asked, "value": body}]}, ensure_ascii=False)
    context["field_being_checked"] = check["path"]
    return (
        f"VALUE (as JSON):\n{json.dumps(body)}\n\nCONTEXT: {json.dumps(context)}\n\n"
        f"CRITERION:\n{check['criterion']}\n\nReturn the JSON verdict now."
    )


def dumps(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def write_document(archive, name, head, key, records, cost):
    """One record at a time, since the whole would not fit in memory."""
    with archive.open(name, "w", force_zip64=True) as out:
        out.write(dumps(head).removesuffix(b"}") + f',"{key}":['.encode())
        separator = b""
        for record in records:
            out.write(separator + dumps(record))
            separator = b","
        out.write(f'],"total_cost_usd":{cost}}}'.encode())


def write_run(release, agent, passes, path, level):
    head = {"settings": agent.default_settings}
    tests_head = {**head, "judge_settings": JUDGE_SETTINGS}
    sessions = agent.sessions(release)
    tests = agent.tests(release, passes)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        write_document(archive, "ingestion.json", head, "sessions", sessions, cost=105.27)
        write_document(archive, "tests.json", tests_head, "tests", tests, cost=5.32)


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--shape", choices=("hermes", "lean"), default="hermes")
    parser.add_argument("--history", type=float, default=1.0, help="as a share of the real length")
    parser.add_argument("--passes", default="163,138,150", help="by morgan, alex and riley")
    parser.add_argument("--seed", type=int, default=1, help="varies the run, not the release")
    parser.add_argument("--level", type=int, default=6, help="deflate level; 1 writes fastest")
    parser.add_argument("--openrouter", action="store_true", help="as if graded through it")
    args = parser.parse_args(arguments)
    prose = Prose(random.Random(0))
    release = make_release(args.history, prose)
    write_release(release, args.out / "release")
    prose.rng.seed(args.seed)
    passes = [int(count) for count in args.passes.split(",")]
    agent = Agent(args.shape, prose, args.openrouter)
    write_run(release, agent, passes, args.out / "submission.zip", args.level)


if __name__ == "__main__":
    main()
