"""A made-up release of some size, and one run of it written as any harness might."""

import csv
import gzip
import io
import json
import random

from validation.dolphinbench.demo import pack

NAMES = ("conv-26", "conv-30", "conv-41")


def make_release(size=12):
    """Each conversation has `size` questions, a twin of its first and an adversarial twin."""
    conversations = []
    for name in NAMES:
        rows = [
            {
                "question": f"What did the friend in {name} buy on day {day}?",
                "answer": f"kite{day} from {name}",
                "category": 1 + day % 4,
            }
            for day in range(size)
        ]
        rows.insert(5, {"question": rows[8]["question"], "adversarial_answer": "x", "category": 5})
        rows.append(rows[0])
        conversations.append({"sample_id": name, "qa": rows})
    return conversations


def make_run(release, seed=0):
    rng = random.Random(seed)
    rows = []
    for position, conversation in enumerate(release):
        for number, entry in enumerate(conversation["qa"]):
            right = rng.random() < 0.6
            guess = f"I think {entry.get('answer')}" if right and number % 3 else "Some other toy"
            rows.append(
                {
                    "name": conversation["sample_id"],
                    "position": position,
                    "number": number,
                    "question": entry["question"],
                    "gold": entry.get("answer", ""),
                    "category": entry["category"],
                    "given": f"{guess} ({rng.randrange(10**6)})",
                    "right": right,
                }
            )
    return rows


def score_of(rows):
    scored = [row["right"] for row in rows if row["category"] != 5]
    return 100 * sum(scored) / len(scored)


ID_FORMS = (
    "{name}_q{number}",
    "{name}-q{number}",
    "{name}_{number}",
    "conv{position}_q{number}",
    "locomo/{name}/qa{number:03d}",
)
VERDICT_FORMS = (
    (True, False),
    (1, 0),
    (1.0, 0.0),
    ("CORRECT", "WRONG"),
    ("Yes.", "No."),
    ("1.00", "0.00"),
    ("WAHR", "FALSCH"),
)
FIELD_NAMES = {
    "id": ("id", "qid", "questionId", "meta.uid", "ref"),
    "question": ("question", "query", "input.text", "frage"),
    "gold": ("answer", "gold", "expected.value", "solution"),
    "given": ("response", "pred", "modelAnswer", "result.hypothesis", "said", "text"),
    "right": ("correct", "llm_score", "eval.judge.label", "isCorrect", "score", "ok", "zzz"),
}
# Fields of true and false, or of 0 and 1, that are no verdicts.
DECOYS = ("hit_at_5", "retrieval_correct", "exact_match", "is_temporal", "cached", "f1", "judged")


# Names of systems, most of which have a word that also says something of a field.
SYSTEM_NAMES = (
    *("baseline", "ours", "mem0", "mem0_graph", "hybrid_search", "full_context", "context", "bm25"),
    *("retrieval", "reference", "gold", "judge", "llm", "token_window", "not_rag", "reasoning"),
    *("keyword", "exact", "session", "raw", "memory", "model", "answer", "hit", "type_aware"),
)
SYSTEM_FORMS = ("{system}_{field}", "{system}.{field}", "{field}_{system}", "by.{system}.{field}")


def _two_systems(names, rng):
    """Return the fields of the run's answers and verdicts, and those of a second system's."""
    form = rng.choice(SYSTEM_FORMS)
    own = {role: names[role] for role in ("given", "right")}
    other = own if rng.random() < 0.5 else {role: rng.choice(FIELD_NAMES[role]) for role in own}
    first, second = rng.sample(SYSTEM_NAMES, 2)
    other = {role: form.format(system=second, field=name) for role, name in other.items()}
    if rng.random() < 0.7:
        own = {role: form.format(system=first, field=name) for role, name in own.items()}
    paths = [*(names | own).values(), *other.values()]
    if any(path.startswith(f"{parent}.") for path in paths for parent in paths):
        return _two_systems(names, rng)
    return (own, other) if rng.random() < 0.5 else (other, own)


def disguise(rows, rng, second=None):
    """The run as a file: its fields renamed and nested, its rows shuffled, grouped and split.

    `second` is another system's run, which is then written into the same rows.
    """
    names = {role: rng.choice(options) for role, options in FIELD_NAMES.items()}
    for role in (rng.choice(("id", "question", "")), rng.choice(("gold", ""))):
        names.pop(role, None)
    id_form = rng.choice(ID_FORMS)
    right, wrong = rng.choice(VERDICT_FORMS)
    decoys = rng.sample(DECOYS, rng.randrange(3))
    if second:
        own, other = _two_systems(names, rng)
        names |= own
    written = []
    for position, row in enumerate(rows):
        values = {**row, "id": id_form.format(**row), "right": right if row["right"] else wrong}
        flat = {name: values[role] for role, name in names.items()}
        flat |= {name: rng.random() < 0.5 for name in decoys}
        if second:
            flat[other["given"]] = second[position]["given"]
            flat[other["right"]] = right if second[position]["right"] else wrong
        flat["category"] = row["category"]
        written.append((row, dict(rng.sample(list(flat.items()), len(flat)))))
    if rng.random() < 0.5:
        rng.shuffle(written)
    key = rng.choice(("name", "category", "right", None))
    groups = {}
    for row, flat in written:
        groups.setdefault(f"part_{row.get(key)}", []).append(flat)
    return rng.choice((_as_files, _as_object, _as_one_file))(groups, rng)


def nested(flat):
    row = {}
    for path, value in flat.items():
        *parents, name = path.split(".")
        inner = row
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[name] = value
    return row


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _writer(rng):
    return rng.choice(
        (
            table,
            lambda rows: json.dumps(list(map(nested, rows))),
            lambda rows: "\n".join(json.dumps(nested(row)) for row in rows),
            lambda rows: json.dumps({"n": len(rows), "out": {"rows": list(map(nested, rows))}}),
        )
    )


def _as_files(groups, rng):
    write = _writer(rng)
    return pack({f"{name}/out": write(rows).encode() for name, rows in groups.items()})


def _as_object(groups, rng):
    lists = {name: list(map(nested, rows)) for name, rows in groups.items()}
    document = {"by_part": lists}
    if rng.random() < 0.5:
        document["all"] = [row for rows in lists.values() for row in rows]
    return json.dumps(document).encode()


def _as_one_file(groups, rng):
    return gzip.compress(_writer(rng)([row for rows in groups.values() for row in rows]).encode())
