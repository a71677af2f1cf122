"""Runs pytest with these arguments on a throwaway PostgreSQL, in place of SQLite.

python -m tests.on_postgresql [ARGUMENT]...
"""

import os
import subprocess
import sys

from tests.support import services

if __name__ == "__main__":
    with services.production() as running:
        environment = os.environ | {"TEST_DATABASE_URL": running.environment()["DATABASE_URL"]}
        command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=environment).returncode)
