"""Tiny made-up question files, and checking a result against one."""

import io
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from validation.benchmark import Job
from validation.limits import Limits
from validation.registry import BENCHMARKS

LOCOMO = [
    {
        "sample_id": "conv-26",
        "qa": [
            {"question": "Where did Ana move?", "answer": "Porto", "category": 4},
            {"question": "Which boat is hers?", "adversarial_answer": "None", "category": 5},
            {"question": "When did she go?", "answer": 2021, "category": 2},
            {"question": "Where did Ana move?", "answer": "Porto", "category": 4},
        ],
    },
    {
        "sample_id": "conv-42",
        "qa": [{"question": "What does Bo play?", "answer": "the viola", "category": 1}],
    },
]


class Answer(NamedTuple):
    conversation: int
    position: int
    question: str
    given: str
    right: bool

    @property
    def sample_id(self):
        return LOCOMO[self.conversation]["sample_id"]

    @property
    def id(self):
        return f"{self.sample_id}_q{self.position}"

    @property
    def short_id(self):
        """The alias that Mem0's harness uses."""
        return f"conv{self.conversation}_q{self.position}"


# 75% in all.
ANSWERS = [
    Answer(0, 0, "Where did Ana move?", "To Porto.", True),
    Answer(0, 2, "When did she go?", "2021", True),
    Answer(0, 3, "Where did Ana move?", "Lisbon", False),
    Answer(1, 0, "What does Bo play?", "viola", True),
]
PLAIN = "id,answer,verdict\n" + "".join(f"{row.id},{row.given},{row.right}\n" for row in ANSWERS)


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return content.encode()
    return json.dumps(content).encode()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def mem0_paper_file():
    rows = {"1": [], "0": []}
    for conversation, _, question, given, right in ANSWERS:
        rows[str(conversation)].append(
            {"question": question, "response": given, "llm_score": int(right)}
        )
    return rows


def compiled(benchmark, questions):
    """The index, as it comes back from storage. `questions` is a path, or a file's content."""
    engine = BENCHMARKS[benchmark].engine()
    if isinstance(questions, Path):
        return json.loads(json.dumps(engine.compile_release(questions)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "questions.json")
        path.write_bytes(as_bytes(questions))
        return compiled(benchmark, path)


def scored(benchmark, questions, result, run="", **limits):
    return validated(
        benchmark, compiled(benchmark, questions), result, limits=Limits(**limits), run=run
    )


def validated(benchmark, index, result, name="result", **options):
    job = Job(index, name, **options)
    return BENCHMARKS[benchmark].engine().validate(io.BytesIO(as_bytes(result)), job)
