"""Lists what outside programs can use of format 2, with the recorder of format 1."""

import json
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

from django.urls import get_resolver

from memboard.cli.arguments import build_parser
from memboard_compat.moved import MOVED
from tests.compatibility import commands, introspection
from tests.compatibility.answers import key_paths
from tests.compatibility.format_1 import record_interface as recorder
from tests.compatibility.format_1 import synthetic
from tests.support.stack import MEMBOARD, Stack

VARIABLES = {
    "MEMBOARD_SIGN_UP": ("false", "ACCOUNT_SIGNUP_ENABLED"),
    "MEMBOARD_GITHUB_CLIENT_ID": ("client", "SOCIALACCOUNT_PROVIDERS"),
    "MEMBOARD_GITHUB_CLIENT_SECRET": ("secret", "SOCIALACCOUNT_PROVIDERS"),
    "MEMBOARD_GITHUB_URL": ("https://github.example.com", "GITHUB_URL"),
    "MEMBOARD_JUDGE_URL": ("http://127.0.0.1:1/v1", "JUDGE.url"),
    "MEMBOARD_JUDGE_MODEL": ("stand-in", "JUDGE.model"),
    "MEMBOARD_JUDGE_KEY": ("key", "JUDGE.key"),
    "MEMBOARD_JUDGE_PARAMETERS": ('{"seed": 1}', "JUDGE.parameters"),
    "MEMBOARD_JUDGE_PRIVATE_RUNS": ("true", "JUDGE.private_runs"),
    "MEMBOARD_JUDGE_DAILY_CALLS": ("77", "JUDGE.daily_calls"),
    "MEMBOARD_JUDGE_CONCURRENCY": ("7", "JUDGE.concurrency"),
    "MEMBOARD_JUDGE_SECONDS": ("17", "JUDGE.seconds"),
    "MEMBOARD_JUDGE_PROMPT_BYTES": ("7000", "JUDGE.prompt_bytes"),
}
NOT_IN_THE_TABLE = (
    "MEMBOARD_DEBUG",  # a public site refuses it
    "MEMBOARD_TOKEN",  # `TEAM_LINES` test it
    # These count only where a variable of the table is not set.
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_S3",
    "AWS_REGION",
)
SAMPLE_VALUES = {"map": "verdict=ok", "benchmarks": "locomo", "public": "all", "questions": "5"}
ANSWERS = "{files}/answers.csv --release {files}/questions.json --benchmark locomo"
LINES = [
    f"check {ANSWERS} --map verdict=verdict --partial --json",
    f"check {ANSWERS} --map verdict=absent --json",
]
# These run with a team's token, in order. The second run is much worse than the first.
GATE = f"{commands.SUBMIT} --memory Gated --private --no-worse-than last"
TEAM_LINES = [
    f"{GATE} {{files}}/strong.zip",
    f"{GATE} {{files}}/weak.zip --markdown {{files}}/gate.md",
    "runs --server {server} --json",
]


def static_files(stack):
    paths = [f"/{file}" for file in sorted(Path("static").glob("*/*"))]
    kinds = {}
    for path in [*paths, "/favicon.ico"]:
        response = stack.http.get(path, follow_redirects=True).raise_for_status()
        kinds[path] = response.headers["Content-Type"].partition(";")[0]
    return kinds


def python_names():
    """The names that had moved by then are left out, since format 1's record has them."""
    for module in [import_module(name) for name in MOVED]:
        vars(module).pop("__getattr__", None)
    return recorder.python_names()


def record_interface(folder, target):
    recorder.PACKAGES += ("accounts", "memboard_compat")
    recorder.VARIABLES |= VARIABLES
    recorder.NOT_IN_THE_TABLE += NOT_IN_THE_TABLE
    recorder.SAMPLE_VALUES |= SAMPLE_VALUES
    inputs = {
        "questions.json": synthetic.LOCOMO,
        "answers.csv": synthetic.locomo_answers({0: True, 1: False}).decode(),
    }
    interface = {
        "commands": recorder.command_lines(build_parser()),
        "routes": recorder.routes(get_resolver().url_patterns),
        "permissions": recorder.permissions(),
        **recorder.settings_and_variables(folder),
        "inputs": inputs,
    }
    shutil.rmtree(folder / "data")
    with Stack(folder) as stack:
        interface["static"] = static_files(stack)
        interface["api"] = introspection.api_facts(stack.http.get("/api/v1/openapi.json").json())
        places = commands.write_files(stack, folder, inputs)
        token = json.loads(stack.run("team", "add", "Synthetic team", "--json").stdout)["token"]
        with_token = stack.env | {"MEMBOARD_TOKEN": token}
        interface["outcomes"] = {line: outcome(line, places, stack.env) for line in LINES}
        interface["team_outcomes"] = {
            line: outcome(line, places, with_token) for line in TEAM_LINES
        }
    names = python_names()
    for name, content in (("interface.json", interface), ("python.json", names)):
        (target / name).write_text(json.dumps(content, indent=1) + "\n")


def outcome(line, places, environment):
    if not line.startswith("runs"):
        return commands.outcome(MEMBOARD, line, places, env=environment)
    # That release's helper expects a status in every answer, and this one has none.
    done = subprocess.run(
        [*MEMBOARD, *line.format(**places).split()], env=environment, capture_output=True
    )
    return {"exit": done.returncode, "keys": sorted(key_paths(json.loads(done.stdout)))}
