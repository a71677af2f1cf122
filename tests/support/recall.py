"""A made-up declared benchmark of 60 questions, and runs on it."""

import io
import zipfile

from leaderboard.releases.installing import install
from submissions.uploads.stores import part_store
from submissions.validation_worker import work_off_queue
from tests.support.portal import Receipt, begin, board, submit
from validation.declared import read_declaration

SIZE = 60
PROTOCOL = "Recall official"
DECLARATION = """\
key = "recall"
name = "Recall"
description = "Made-up questions."
questions = "questions.csv"
scoring = "{scoring}"

[groups]
even = "Even ones"
odd = "Odd ones"

[cohort_fields]
model = "Reader model"
judge = "Judge model"

[protocols."Recall official"]
model = "reader-1"
judge = "judge-1"
"""


def gold(number):
    """A word of its own for each question."""
    return "zeb" + "".join("kmnprstvwx"[int(digit)] + "o" for digit in f"{number:02d}")


def write_recall(folder, scoring="recorded verdicts", size=SIZE, maximum=None):
    folder.mkdir(parents=True, exist_ok=True)
    lines = [
        f"q{n},What is kept in box {n}?,{gold(n)},{('even', 'odd')[n % 2]}\n" for n in range(size)
    ]
    (folder / "questions.csv").write_text("id,question,answer,group\n" + "".join(lines))
    first_line = "" if maximum is None else f"maximum = {maximum}\n"
    (folder / "recall.toml").write_text(first_line + DECLARATION.format(scoring=scoring))
    return folder / "recall.toml"


def install_recall(folder, name="v1", **options):
    part_store().prepare()
    return install(*read_declaration(write_recall(folder / name, **options)), name)


def answer(number, is_right, voice):
    return f"{voice} says it is {gold(number) if is_right else 'a teapot'} there"


def results(right=range(40), credited=None, voice="It", columns=("answer", "verdict"), size=SIZE):
    """As CSV. Runs in different voices are different runs."""
    credited = right if credited is None else credited
    lines = [",".join(["id", *columns])]
    for n in range(size):
        cells = {"answer": answer(n, n in right, voice), "verdict": str(n in credited)}
        lines.append(",".join([f"q{n}", *(cells[column] for column in columns)]))
    return "\n".join(lines).encode()


def send(data=None, release="v1", fields=None, **description):
    fields = {"benchmark": "recall", "release": release, **(fields or {})}
    return submit(data or results(), fields, **{"harness": PROTOCOL, **description})


def send_all(files):
    """Uploads a ZIP of these files on a harness of its own, and gives each system's receipt."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    first = begin(packed.getvalue(), {"benchmark": "recall"}, harness="Our own")
    first.call("post", "/choices", {"answers": {"all_runs": "yes"}})
    first.store().call("post", "/complete")
    work_off_queue()
    keys = first.status()["runs"]
    return [Receipt(key, first.token, first.path.replace(first.id, key), b"") for key in keys]


def ranks(**query):
    """Gives the memory system and the rank of each row on the board."""
    return [row for rows in board("recall", **query).values() for row in rows]
