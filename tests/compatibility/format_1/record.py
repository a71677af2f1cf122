"""Records format 1. It runs in a checkout of that release: see ../README.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import django

from tests.compatibility.dumps import COMMITS, DATABASES, FORMAT_1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("interface", *DATABASES))
    part = parser.parse_args().part
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True)
    if not commit.startswith(COMMITS[FORMAT_1]):
        sys.exit(f"Run this in a checkout of {COMMITS[FORMAT_1]}.")
    del os.environ["PYTHONPATH"]  # so that the portal's processes see none of today's code
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.compatibility.format_1.record_dumps import record_dump
    from tests.compatibility.format_1.record_interface import record_interface

    with tempfile.TemporaryDirectory() as folder:
        if part == "interface":
            record_interface(Path(folder))
        else:
            record_dump(part, Path(folder))


if __name__ == "__main__":
    main()
