import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="snapshot",
            options={
                "ordering": ["-number"],
                "verbose_name": "frozen results",
                "verbose_name_plural": "frozen results",
            },
        ),
        migrations.RemoveConstraint(
            model_name="team",
            name="team_name",
        ),
        migrations.AddField(
            model_name="campaign",
            name="phases_only",
            field=models.BooleanField(
                default=False,
                help_text="It is ticked with the first phase, so that deleting the last one opens nothing. Unticked, a campaign without phases is an open leaderboard.",
                verbose_name="open in phases only",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="account",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="phase",
            name="all_tasks",
            field=models.BooleanField(default=True, help_text="Also those that are added later."),
        ),
        migrations.AddField(
            model_name="submission",
            name="after_release",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="submission",
            name="in_gold_order",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="submission",
            name="picked",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="keeps_file_order",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="task",
            name="last_version",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="task",
            name="source_columns",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="task",
            name="was_released",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="phase",
            name="tasks",
            field=models.ManyToManyField(blank=True, related_name="+", to="leaderboard.task"),
        ),
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.CharField(
                choices=[
                    ("score", "Score"),
                    ("pair", "Pair report"),
                    ("correlation", "Correlation"),
                    ("preview", "Preview of judgments"),
                    ("judgments", "Judgments"),
                    ("mail", "Mail"),
                    ("import", "Campaign import"),
                    ("freeze", "Freeze"),
                    ("package", "Findings package"),
                    ("archive", "Static archive"),
                    ("upgrade", "Update after an upgrade"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("campaign", "name"), name="team_exact_name"),
        ),
    ]
