"""The operator's commands, through manage.py."""

import io
import subprocess
import sys

import pytest
from django.core.management import call_command

from tests.support.portal import submit
from tests.support.services import ROOT
from tests.support.stack import PASSWORD, clean_environment


@pytest.fixture
def manage(tmp_path):
    environment = clean_environment(tmp_path, DJANGO_SUPERUSER_PASSWORD=PASSWORD)

    def run(*arguments):
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_help_is_djangos_and_lists_the_operators_commands(manage):
    words = manage("--help").stdout.split()
    assert "makemigrations" in words
    assert {"release", "revalidate", "serve", "setup", "sweep", "web", "worker"} <= set(words)


def test_first_account_can_be_made_before_the_first_start(manage):
    done = manage("createsuperuser", "--noinput", "--username", "first", "--email", "a@example.com")
    assert done.stdout == "Superuser created successfully.\n"
    assert "40107f29" in manage("release", "list").stdout


def test_commands_can_be_called_from_python(release):
    receipt = submit()
    out = io.StringIO()
    call_command("revalidate", receipt.id, stdout=out)
    assert out.getvalue() == f"{receipt.id}: queued\n"
