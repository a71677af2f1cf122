"""The tests of the admin and the receipt again, on the database that production has."""

import os
import subprocess
import sys
from pathlib import Path

MODULES = ("test_admin.py", "test_review.py", "test_receipts.py")


def test_admin_and_receipts_on_postgresql(production_services):
    url = production_services.environment()["DATABASE_URL"]
    paths = [Path(__file__).with_name(name) for name in MODULES]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *paths]
    environment = os.environ | {"TEST_DATABASE_URL": url}
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout[-5000:]
