"""Gives each result a run, each release its questions, and outcomes their compact form.

The shapes that this reads and writes are spelled out here, so that later code cannot change it.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations
from django.db.models import F

from validation.text import printable

SAME_NAME = (
    "id",
    "release_id",
    "memory",
    "memory_key",
    "run_name",
    "harness_version",
    "method",
    "link",
    "declared",
    "archive_sha256",
    "evidence_public",
    "source",
    "import_key",
    "visibility",
    "harness_confirmed",
    "lineage",
)
QUESTIONS_PER_BLOCK = 32


def fill_runs(apps: Any, schema_editor: Any) -> None:
    """A run takes its result's id."""
    Result = apps.get_model("leaderboard", "Result")
    Run = apps.get_model("leaderboard", "Run")
    runs = [
        Run(
            origin="published" if result.import_key else "uploaded",
            key_in_archive=result.run,
            corrected_harness=result.placed_harness,
            **{name: getattr(result, name) for name in SAME_NAME},
        )
        for result in Result.objects.defer("summary", "notes").iterator()
    ]
    Run.objects.bulk_create(runs, batch_size=500)
    Result.objects.update(scored_run=F("id"))


def questions_in(index: dict[str, Any]) -> Iterator[dict[str, str]]:
    for key, entry in index.get("questions", {}).items():
        yield {
            "key": key,
            "group": entry["group"],
            "text": entry["shown"],
            "gold": entry["gold_shown"],
        }
    for persona, tests in index.get("tests", {}).items():
        for key, test in tests.items():
            text = printable(test["request"].strip(), 2000)
            yield {"key": f"{persona}/{key}", "group": persona, "text": text}


def fill_questions(apps: Any, schema_editor: Any) -> None:
    Question = apps.get_model("leaderboard", "Question")
    for stored in apps.get_model("leaderboard", "ReleaseIndex").objects.iterator(chunk_size=1):
        index = json.loads(zlib.decompress(stored.compressed_json))
        questions = [
            Question(release_id=stored.release_id, position=position, **fields)
            for position, fields in enumerate(questions_in(index))
        ]
        Question.objects.bulk_create(questions, batch_size=500)


def compact_outcomes(apps: Any, schema_editor: Any) -> None:
    Outcomes = apps.get_model("leaderboard", "Outcomes")
    for release in apps.get_model("leaderboard", "Release").objects.all():
        positions = dict(release.questions.values_list("key", "position"))
        keys = Outcomes.objects.filter(result__release=release).values_list("pk", flat=True)
        for key in list(keys):  # one at a time, since each may hold megabytes
            outcomes = Outcomes.objects.get(pk=key)
            for item_id, group, _, _ in outcomes.items:
                if item_id not in positions:  # the release was added again, by a newer compiler
                    positions[item_id] = len(positions)
                    release.questions.create(position=positions[item_id], key=item_id, group=group)
            compact(apps, outcomes, positions)


def compact(apps: Any, outcomes: Any, positions: dict[str, int]) -> None:
    marks = ["-"] * len(positions)
    kinds: dict[tuple[float, str], int] = {}
    blocks: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, _, score, failure in outcomes.items:
        kind = kinds.setdefault((score, failure), len(kinds))
        marks[positions[key]] = chr(ord("0") + kind)
        blocks[positions[key] // QUESTIONS_PER_BLOCK][key] = outcomes.lines[key]
    EvidenceBlock = apps.get_model("leaderboard", "EvidenceBlock")
    EvidenceBlock.objects.bulk_create(
        EvidenceBlock(
            result_id=outcomes.pk,
            number=number,
            compressed_json=zlib.compress(json.dumps(evidence).encode()),
        )
        for number, evidence in blocks.items()
    )
    outcomes.marks = "".join(marks)
    outcomes.kinds = list(kinds)
    outcomes.items = []
    outcomes.lines = {}
    outcomes.save()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_add_runs_and_questions")]

    operations = [
        migrations.RunPython(fill_runs),
        migrations.RunPython(fill_questions),
        migrations.RunPython(compact_outcomes),
    ]
