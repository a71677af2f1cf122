"""Small files that once cost much, each beside an ordinary `memboard check` of 1,540 rows.

python -m tests.perf.costly_files

It fails if one of them takes more than five times the ordinary check's time or memory.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.perf.measure import cost_of
from tests.support.costly import empty_objects, many_columns, many_lists, many_systems
from tests.support.harnesses import make_release, make_run
from tests.support.stack import MEMBOARD

MOST_CHECKS = 5
ROUNDS = 3
FILES = {
    "3,600 systems and 1,000 zeros": many_systems,
    "900 systems and 1,000 zeros": lambda: many_systems(30, 30),
    "20 rows of 300 columns": many_columns,
    "60 rows of 980 nested columns": lambda: many_columns(60, 490, "c{}.score", "c{}.said"),
    "150 lists of 300 columns": many_lists,
    "48 MB of empty objects as rows": lambda: empty_objects("[", "]"),
    "48 MB of empty lists as rows": lambda: empty_objects("[", "]").replace("{}", "[]"),
    "48 MB of objects in one member": lambda: empty_objects('{"a":{"b":[', "]}}"),
    "48 MB of them inside rows": lambda: empty_objects('{"a":[', "]}\n", 500_000) * 32,
    "48 MB of them in short rows": lambda: empty_objects('{"a":[', "]}\n", 100) * 155_000,
}


def ordinary_run(release):
    rows = [
        {"question": row["question"], "response": row["given"], "correct": row["right"]}
        for row in make_run(release)
    ]
    return json.dumps(rows)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = make_release(512)
        (folder / "questions.json").write_text(json.dumps(release))

        def write(file_name, text):
            (folder / file_name).write_bytes(gzip.compress(text.encode(), 6))

        def check(file_name):
            options = ("--benchmark", "locomo", "--release", folder / "questions.json", "--json")
            return cost_of(*MEMBOARD, "check", folder / file_name, *options)

        write("ordinary.gz", ordinary_run(release))
        assert check("ordinary.gz").code == 0  # this also compiles the release
        worst = 0
        for title, make_text in FILES.items():
            write("costly.gz", make_text())
            pairs = [(check("costly.gz"), check("ordinary.gz")) for _ in range(ROUNDS)]
            time = median(costly.seconds / usual.seconds for costly, usual in pairs)
            memory = median(costly.mebibytes / usual.mebibytes for costly, usual in pairs)
            problems = json.loads(pairs[0][0].output)["problems"]
            outcome = problems[0]["code"] if problems else "accepted"
            print(f"{title:32} time {time:4.1f}x, memory {memory:4.1f}x  {outcome}", flush=True)
            worst = max(worst, time, memory)
    return worst > MOST_CHECKS


if __name__ == "__main__":
    sys.exit(main())
