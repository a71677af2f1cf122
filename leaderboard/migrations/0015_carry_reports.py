"""A run that has replaced a reported one gets a copy of the report, as it would today."""

from typing import Any

from django.db import migrations


def carry_reports(apps: Any, schema_editor: Any) -> None:
    Dispute = apps.get_model("leaderboard", "Dispute")
    Run = apps.get_model("leaderboard", "Run")
    for report in list(Dispute.objects.exclude(state="dismissed").select_related("run")):
        later = Run.objects.filter(lineage=report.run.lineage, generation__gt=report.run.generation)
        for run in later.filter(linked_by_maintainer=False):
            Dispute.objects.create(
                run=run,
                carried_from=report,
                awaits_review=True,
                reporter_id=report.reporter_id,
                reason=report.reason,
                answer=report.answer,
                state=report.state,
                created_at=report.created_at,
            )
            if report.state == "upheld":
                Run.objects.filter(pk=run.pk).update(is_disputed=True)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0014_add_carried_reports")]

    operations = [migrations.RunPython(carry_reports, migrations.RunPython.noop)]
