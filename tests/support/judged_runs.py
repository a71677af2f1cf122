"""A made-up LoCoMo release of any size and runs of it, for the site judge's tests."""

import json
import sqlite3
from contextlib import closing

from tests.support.services import eventually


def write_questions(folder, count):
    rows = [
        {"question": f"What did Ana buy on day {day}?", "answer": f"kite{day}.", "category": 4}
        for day in range(count)
    ]
    path = folder / "questions.json"
    path.write_text(json.dumps([{"sample_id": "conv-26", "qa": rows}]))
    return path


def answers_file(count, name="", verdict=True, **others):
    """Three answers in four hold their gold, and all have that verdict. `q3=…` sets an answer."""
    rows = []
    for day in range(count):
        answer = f"{name} She got kite{day}." if day % 4 else f"{name} A drum."
        row = {"id": f"conv-26_q{day}", "answer": others.get(f"q{day}", answer)}
        rows.append(row if verdict is None else row | {"verdict": verdict})
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def install(stack, benchmark, path):
    done = stack.run("release", "add", benchmark, path, "--name", "v1")
    assert done.returncode == 0, done.stderr


def send(stack, benchmark, data, memory, token="", **description):
    """To the release that `install` made, as a file of one part. Gives the receipt."""
    description = {"memory": memory, "harness": "Own", **description}
    body = {"benchmark": benchmark, "release": "v1", "size": len(data), "description": description}
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    created = stack.http.post("/api/v1/submissions", json=body, headers=headers)
    receipt = created.raise_for_status().json()
    stack.http.put(stack.part_url(receipt), content=data).raise_for_status()
    stack.call(receipt, "POST", "/complete").raise_for_status()
    return receipt


def query(stack, sql):
    if stack.services:
        import psycopg

        with psycopg.connect(stack.env["DATABASE_URL"]) as database:
            return database.execute(sql).fetchall()
    with closing(sqlite3.connect(stack.folder / "data/memboard.sqlite3")) as database:
        return database.execute(sql).fetchall()


def judged_score(stack, memory, seconds=90):
    """Waits for the site judge's result."""
    sql = (
        "SELECT score FROM leaderboard_result JOIN leaderboard_run ON leaderboard_run.id = "
        f"scored_run_id WHERE judge <> '' AND memory = '{memory}'"
    )
    [(score,)] = eventually(lambda: query(stack, sql), seconds, pause=0.1)
    return score
