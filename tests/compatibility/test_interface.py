"""Each release's commands, JSON keys, routes, settings and permissions, on a new installation."""

import io
import json
import re
import subprocess
import sys
import tarfile

import pytest
from django.contrib.auth.models import Permission
from django.urls import NoReverseMatch, reverse

from memboard.cli.arguments import build_parser
from tests.compatibility import commands, introspection
from tests.compatibility.answers import assert_none
from tests.compatibility.dumps import COMMITS, FORMAT_1, FORMAT_2
from tests.support.runs import archive
from tests.support.services import ROOT, unavailable
from tests.support.stack import MEMBOARD, Stack, clean_environment, memboard

INTERFACES = {each: json.loads((each / "interface.json").read_text()) for each in COMMITS}


@pytest.fixture(params=COMMITS, ids=COMMITS.get)
def released(request):
    return request.param


@pytest.fixture
def recorded(released):
    return INTERFACES[released]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("portal")) as running:
        yield running


@pytest.fixture
def places(stack, tmp_path):
    return commands.write_files(stack, tmp_path, INTERFACES[FORMAT_1]["inputs"])


@pytest.fixture
def old_source(released, tmp_path_factory):
    commit = COMMITS[released]
    try:
        packed = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    except (OSError, subprocess.CalledProcessError):
        unavailable(f"This clone lacks commit {commit}. Run: git fetch --unshallow")
    folder = tmp_path_factory.mktemp(commit)
    with tarfile.open(fileobj=io.BytesIO(packed)) as source:
        source.extractall(folder)
    return folder


def changed_outcomes(outcomes, places, **options):
    changes = []
    for line, recorded in outcomes.items():
        found = commands.outcome(MEMBOARD, line, places, **options)
        changes += [f"{line}: {it}" for it in commands.changes(recorded, found)]
    return changes


def new_team_token(stack):
    return json.loads(stack.run("team", "add", "Synthetic team", "--json").stdout)["token"]


def test_every_command_line_parses(recorded):
    refused = []
    for command in recorded["commands"].values():
        for line in command["lines"]:
            try:
                build_parser().parse_args(line.split())
            except SystemExit:
                refused.append(f"memboard {line}")
    assert_none(refused)


def test_every_flag_is_in_its_commands_help(recorded, capsys):
    """Parsing alone would take an old flag for the abbreviation of a longer one."""
    lines = []
    for name, command in recorded["commands"].items():
        if command["flags"]:
            with pytest.raises(SystemExit):
                build_parser().parse_args([*name.split(), "--help"])
            flags = re.findall(r"--[\w-]+", capsys.readouterr().out)
            lines += [f"{name} {flag} is gone" for flag in command["flags"] if flag not in flags]
    assert_none(lines)


def test_commands_keep_their_exit_codes_and_json_keys(recorded, stack, places):
    assert_none(changed_outcomes(recorded["outcomes"], places, env=stack.env))


def test_team_commands_keep_their_exit_codes_and_json_keys(stack, places):
    environment = stack.env | {"MEMBOARD_TOKEN": new_team_token(stack)}
    assert_none(changed_outcomes(INTERFACES[FORMAT_2]["team_outcomes"], places, env=environment))


@pytest.mark.parametrize("released", [FORMAT_2], ids=COMMITS.get)
def test_old_gate_works_against_this_server(stack, places, old_source, tmp_path):
    environment = clean_environment(tmp_path, MEMBOARD_TOKEN=new_team_token(stack))
    outcomes = INTERFACES[FORMAT_2]["team_outcomes"]
    assert_none(changed_outcomes(outcomes, places, cwd=old_source, env=environment))


def test_old_submit_command_works_against_this_server(
    stack, places, released, old_source, tmp_path
):
    options = {"cwd": old_source, "env": clean_environment(tmp_path)}
    script = "import submissions.client.upload as module; print(module.__file__)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True, **options)
    assert imported.startswith(str(old_source))
    new_run = archive(seed=int(COMMITS[released], 16))  # one that has no row yet
    (places["files"] / "strong.zip").write_bytes(new_run)
    before = [row["id"] for row in stack.rows("Strong")]
    uploads = {line: INTERFACES[FORMAT_1]["outcomes"][line] for line in commands.UPLOADS}
    assert_none(changed_outcomes(uploads, places, **options))
    [added] = [row for row in stack.rows("Strong") if row["id"] not in before]
    assert added["run_name"] == "first"


def test_api_keeps_its_paths_parameters_and_keys_and_requires_no_more(recorded, stack):
    recorded = recorded["api"]
    found = introspection.api_facts(stack.http.get("/api/v1/openapi.json").json())
    lines = [f"{fact} is gone" for fact in recorded["offered"] if fact not in found["offered"]]
    old_routes = {tuple(fact.split()[:2]) for fact in recorded["offered"]}
    for fact in found["required"]:
        if tuple(fact.split()[:2]) in old_routes and fact not in recorded["required"]:
            lines.append(f"{fact} is now required")
    assert_none(lines)


def test_static_files_keep_their_addresses(recorded, stack):
    lines = []
    for path, kind in recorded["static"].items():
        if path.endswith("/desk.css"):  # the admin's own styles, which no outside page can use
            continue
        response = stack.http.get(path, follow_redirects=True)
        found = response.headers.get("Content-Type", "")
        if not response.is_success or not found.startswith(kind):
            lines.append(f"{path}: was {kind}, is {response.status_code} {found}")
    assert_none(lines)


def test_routes_keep_their_names_and_addresses(recorded):
    lines = []
    for route in recorded["routes"]:
        try:
            path = reverse(route["name"], kwargs=route["kwargs"])
        except NoReverseMatch:
            path = "gone"
        if path != route["path"]:
            lines.append(f"{route['name']}: was {route['path']}, is {path}")
    assert_none(lines)


def test_default_settings_keep_their_names(recorded, tmp_path):
    found = introspection.settings_under(clean_environment(tmp_path))
    assert found["DATA_DIR"] == str(tmp_path / "data")
    assert_none(
        [f"{name} is gone" for name in recorded["settings"]["default"] if name not in found]
    )


def test_environment_variables_keep_their_effects(recorded, tmp_path):
    given = {name: variable["value"] for name, variable in recorded["variables"].items()}
    found = introspection.settings_under(clean_environment(tmp_path, **given))
    lines = [f"{name} is gone" for name in recorded["settings"]["changed"] if name not in found]
    for name, variable in recorded["variables"].items():
        effect = introspection.look_up(found, variable["setting"])
        if effect != variable["effect"]:
            lines.append(f"{name}: {variable['setting']} was {variable['effect']}, is {effect}")
    assert_none(lines)


def test_client_still_reads_its_variables(stack, places, tmp_path):
    environment = clean_environment(tmp_path, MEMBOARD_PATIENCE_SECONDS="soon")
    file = places["files"] / "weak.zip"
    arguments = stack.submit_arguments(file, "Weak")
    assert "MEMBOARD_PATIENCE_SECONDS" in memboard(environment, *arguments).stderr
    memboard(environment, "check", file, "--release", places["release"])
    assert list((tmp_path / "cache").iterdir())


def test_permissions_keep_their_names(recorded, db):
    pairs = Permission.objects.values_list("content_type__app_label", "codename")
    found = {".".join(pair) for pair in pairs}
    assert_none([f"{name} is gone" for name in recorded["permissions"] if name not in found])


def test_worker_still_takes_the_task_on_its_old_queue():
    from memboard.celery import app

    app.loader.import_default_modules()
    assert "submissions.work" in app.tasks
    assert app.conf.task_default_queue == "memboard"
