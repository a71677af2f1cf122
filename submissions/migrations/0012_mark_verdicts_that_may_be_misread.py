"""Replies were not stored, so any verdict on an answer may have come from a misread one.

The spot check's judge has no prompts. Its replies are JSON, and were never misread.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F


def _mark(apps: Apps, schema_editor: object) -> None:
    judges = [
        judge.pk for judge in apps.get_model("leaderboard", "Judge").objects.all() if judge.prompts
    ]
    verdicts = apps.get_model("submissions", "JudgeVerdict").objects.filter(judge__in=judges)
    verdicts.update(may_be_misread=True)
    judgings = apps.get_model("submissions", "Judging").objects.filter(judge__in=judges)
    begun = judgings.exclude(judged_at=None, done=0)
    begun.update(keeps_old_verdicts=True)
    usage = apps.get_model("submissions", "JudgeUsage").objects
    usage.update(tokens=F("input_tokens") + F("output_tokens"))


class Migration(migrations.Migration):
    dependencies = [("submissions", "0011_add_judge_tokens_and_reservations")]

    operations = [migrations.RunPython(_mark, migrations.RunPython.noop)]
