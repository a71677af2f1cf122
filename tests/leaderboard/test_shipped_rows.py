"""The published DolphinBench rows that come with Memboard."""

import json

from leaderboard.imports import shipped
from leaderboard.models import Result
from validation.dolphinbench import DOLPHINBENCH


def load_without(memory, folder, monkeypatch):
    """Load the rows as a version that lacked those of one memory system would."""
    reference = json.loads(shipped._reference_file(DOLPHINBENCH).read_bytes())
    for group in reference["releases"][0]["groups"]:
        group["rows"] = [row for row in group["rows"] if row["memory"] != memory]
    earlier = folder / "earlier.json"
    earlier.write_text(json.dumps(reference))
    with monkeypatch.context() as patch:
        patch.setattr(shipped, "_reference_file", lambda benchmark: earlier)
        shipped.load_reference(DOLPHINBENCH)


def test_upgrade_adds_newly_shipped_rows_once_and_keeps_the_others(db, tmp_path, monkeypatch):
    load_without("past.dev", tmp_path, monkeypatch)
    before = set(Result.objects.values_list("pk", flat=True))
    for _ in range(2):
        shipped.load_reference(DOLPHINBENCH)
    assert Result.objects.filter(pk__in=before).count() == 19
    on_hermes, on_its_own = Result.objects.exclude(pk__in=before).order_by("score")
    assert round(on_hermes.score * 6) == 489
    assert on_hermes.cohort.is_reference
    assert round(on_its_own.score * 6) == 520
    assert not on_its_own.cohort.is_reference
