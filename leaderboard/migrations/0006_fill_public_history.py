"""Fills what listings and public histories need, and corrects the shipped rows.

The shapes that this reads and writes are spelled out here, so that later code cannot change it.
"""

import hashlib
import json
from collections import Counter, defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Count, Q

from leaderboard.spelling import spelling_key

# A shipped row links to the first of these that its source names.
REPOSITORIES = (
    "1754955896/LifeBench_eval",
    "ReARCLabs/bilinc-dolphinbench-results",
    "WireCatLabs/cli-testing",
    "getzep/zep-papers",
    "mem0ai/dolphinbench",
    "memodb-io/memobase",
    "sovantica/engrava-benchmark",
    "vectorize-io/agent-memory-benchmark",
    "writerslogic/holographic-memory",
    "zbs-gg/emo-bench",
)
OFFICIAL_RESULTS = "mem0ai/dolphinbench website/content/official-results.json"


def fill_listings(apps: Any, schema_editor: Any) -> None:
    Result = apps.get_model("leaderboard", "Result")
    releases = apps.get_model("leaderboard", "Release").objects.annotate(size=Count("questions"))
    for release in releases:
        results = Result.objects.filter(release=release)
        published = results.filter(scored_run__origin="published")
        sizes = Counter(published.values_list("items", flat=True))
        size = release.size or max(sizes, key=sizes.__getitem__, default=0)
        for key in list(results.values_list("pk", flat=True)):  # a summary may be large
            result = results.select_related("scored_run").get(pk=key)
            own_size = result.items if result.scored_run.origin == "uploaded" else size
            results.filter(pk=key).update(
                metrics=result.summary.get("metrics", {}),
                note_count=len(result.notes),
                questions=result.summary.get("questions", own_size),
            )


def number_generations(apps: Any, schema_editor: Any) -> None:
    """Until now a lineage went by date, with published figures before uploads."""
    Run = apps.get_model("leaderboard", "Run")
    lineages = defaultdict(list)
    scored = Run.objects.exclude(results=None).order_by("origin", "results__created_at")
    for key, lineage in scored.values_list("pk", "lineage"):
        lineages[lineage].append(key)
    for keys in lineages.values():
        for generation, key in enumerate(keys[1:], 1):
            Run.objects.filter(pk=key).update(generation=generation)


def correct_claude_code_effort(apps: Any, schema_editor: Any) -> None:
    """The official runs' configuration says medium. They were shipped with no effort."""
    Run = apps.get_model("leaderboard", "Run")
    for run in list(Run.objects.filter(origin="published", source=OFFICIAL_RESULTS)):
        is_claude_code = spelling_key(run.declared.get("harness", "")) == "claudecode"
        if not is_claude_code or run.declared.get("effort", "") not in ("", "default"):
            continue
        run.declared["effort"] = "medium"
        if not Run.objects.filter(import_key=import_key(run)).exists():
            run.import_key = import_key(run)
        run.save()


def import_key(run: Any) -> str:
    parts = {"memory": run.memory, "run_name": run.run_name, **run.declared}
    stated = {name: spelling_key(value) for name, value in parts.items() if value}
    return hashlib.sha256(json.dumps([run.release_id, stated], sort_keys=True).encode()).hexdigest()


def link_sources(apps: Any, schema_editor: Any) -> None:
    Run = apps.get_model("leaderboard", "Run")
    for run in list(Run.objects.filter(origin="published", link="")):
        if named := [name for name in REPOSITORIES if name in run.source]:
            run.link = f"https://github.com/{min(named, key=run.source.index)}"
            run.save()


def record_public_names(apps: Any, schema_editor: Any) -> None:
    """Whether an upload that is off the board was ever on it is left to its submission."""
    PublicName = apps.get_model("leaderboard", "PublicName")
    shown = Q(scored_run__visibility="public") | Q(scored_run__origin="published")
    results = apps.get_model("leaderboard", "Result").objects.filter(shown)
    names = [
        PublicName(
            run=result.scored_run,
            since=result.created_at,
            memory=result.scored_run.memory,
            run_name=result.scored_run.run_name,
            declared=result.scored_run.declared,
        )
        for result in results.select_related("scored_run").defer("summary", "notes").iterator()
    ]
    PublicName.objects.bulk_create(names, batch_size=500)
    runs = apps.get_model("leaderboard", "Run").objects
    runs.filter(pk__in=PublicName.objects.values("run")).update(was_public=True)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0005_add_public_history")]

    operations = [
        migrations.RunPython(fill_listings),
        migrations.RunPython(number_generations),
        migrations.RunPython(correct_claude_code_effort),
        migrations.RunPython(link_sources),
        migrations.RunPython(record_public_names),
    ]
