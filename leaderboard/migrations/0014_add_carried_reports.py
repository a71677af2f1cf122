import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0013_rank_same_answers_once"),
    ]

    operations = [
        migrations.AddField(
            model_name="dispute",
            name="awaits_review",
            field=models.BooleanField(
                default=False,
                help_text="It was carried over, and nobody has decided it for this run.",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="carried_from",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="copies",
                to="leaderboard.dispute",
            ),
        ),
    ]
