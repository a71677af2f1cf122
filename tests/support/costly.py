"""Small files whose shapes multiply the content reader's work, with the ids of `make_release`."""

import json

from tests.support.harnesses import NAMES


def key_of(number, questions=12):
    return f"{NAMES[number % 3]}_q{number // 3 % questions}"


def many_systems(systems=60, models=60, zeros=1_000, questions=1):
    """Each row has its own system and model, and bare zeros follow the rows."""
    rows = [
        {"id": key_of(3 * question), "system": f"s{system}", "model": f"m{model}", "correct": True}
        for system in range(systems)
        for model in range(models)
        for question in range(questions)
    ]
    return json.dumps(rows + [0] * zeros)


def many_columns(rows=20, columns=150, score="c{}_score", text="t{}"):
    """Each row has that many columns of scores, and as many of text."""
    written = []
    for number in range(rows):
        row = {"id": key_of(number, rows)}
        for column in range(columns):
            row[score.format(column)] = (number * column + column // 3) % 2
            day = number // 3 + (number + column) % 2
            row[text.format(column)] = f"kite{day} from conv, said {column} in row {number}"
        written.append(row)
    return json.dumps(written)


def many_lists(lists=150, columns=300, rows=1):
    """Each list has its own kind of row."""
    document = {
        f"list{position}": [
            {"id": key_of(number), "correct": True}
            | {f"c{position}x{column}_score": (number + column) % 2 for column in range(columns)}
            for number in range(rows)
        ]
        for position in range(lists)
    }
    return json.dumps(document)


def empty_objects(before, after, count=16_000_000):
    return before + "{}," * count + "{}" + after


def random_shape(rng):
    """Return one of the shapes above, with sizes and names drawn at random."""

    def size(most):
        return round(most ** rng.random())

    shape = rng.choice((many_systems, many_columns, many_lists))
    if shape is many_systems:
        return many_systems(size(120), size(120), size(5_000), size(4))
    if shape is many_lists:
        return many_lists(size(250), size(900), size(4))
    score = rng.choice(("c{}_score", "c{}.correct", "correct_c{}", "flag{}", "judge_{}", "c{}.ok"))
    text = rng.choice(("t{}", "c{}.answer", "answer_c{}", "c{}_response", "c{}.said"))
    return many_columns(size(120), size(490), score, text)
