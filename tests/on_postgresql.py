"""Runs pytest with these arguments on a throwaway PostgreSQL, in place of SQLite.

python -m tests.on_postgresql [ARGUMENT]...
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import services

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="memboard-postgres-") as folder, ExitStack() as cleanup:
        server, address = services.postgres(Path(folder))
        cleanup.callback(server.start().stop)
        server.wait_ready()
        environment = os.environ | {"TEST_DATABASE_URL": f"{address}/postgres"}
        command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=environment).returncode)
