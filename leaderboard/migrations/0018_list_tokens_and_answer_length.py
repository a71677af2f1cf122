from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0017_forbid_impossible_rows"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="median_answer_words",
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="result",
            name="median_input_tokens",
            field=models.FloatField(editable=False, null=True),
        ),
    ]
