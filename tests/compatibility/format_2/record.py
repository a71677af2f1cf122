"""Records format 2. It runs in a checkout of that release, and uses that release's test helpers."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import django

COMMIT = "44247ce"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("interface", "sqlite", "postgresql"))
    part = parser.parse_args().part
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True)
    if not commit.startswith(COMMIT):
        sys.exit(f"Run this in a checkout of {COMMIT}.")
    del os.environ["PYTHONPATH"]  # so that the portal's processes see none of today's code
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.compatibility.format_2.record_dumps import record_dump
    from tests.compatibility.format_2.record_interface import record_interface

    target = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        if part == "interface":
            record_interface(Path(folder), target)
        else:
            record_dump(part, Path(folder), target / part)


if __name__ == "__main__":
    main()
