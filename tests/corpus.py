"""Compares a conformance corpus's run with its expected.json: the summary and each verdict.

python -m tests.corpus CORPUS_DIR
"""

import json
import math
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.support.stack import memboard


def differences(expected, found, path=""):
    if isinstance(expected, dict):
        lines = []
        for key in expected:
            lines += differences(expected[key], (found or {}).get(key), f"{path}/{key}")
        return lines
    same = expected == found or (None not in (expected, found) and math.isclose(expected, found))
    return [] if same else [f"{path}: expected {expected}, found {found}"]


def main(corpus):
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(corpus / "release.tar.gz") as release,
    ):
        release.extractall(folder)
        done = memboard(
            os.environ, "check", corpus / "run.zip", "--release", f"{folder}/release", "--json"
        )
    expected = json.loads((corpus / "expected.json").read_bytes())
    lines = differences(expected, json.loads(done.stdout))
    if lines:
        print("\n".join(lines))
    else:
        print(f"{corpus.name}: the summary and {len(expected['verdicts'])} verdicts agree")
    return bool(lines)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
