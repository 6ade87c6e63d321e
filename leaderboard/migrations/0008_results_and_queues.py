"""Add the tables of results, and give each job a queue."""

import django.db.models.deletion
from django.db import migrations, models

import leaderboard.models.fields
from leaderboard.models.fields import FiguresDecoder


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0007_plain_names")]

    operations = [
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("unused_since", models.DateTimeField(null=True)),
                ("explanations", models.JSONField(default=list, decoder=FiguresDecoder)),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("format", models.PositiveSmallIntegerField(default=1)),
                ("lines_digest", models.CharField(blank=True, max_length=64)),
                ("reading", models.JSONField(default=list)),
                ("resemblance", models.FloatField(null=True)),
                ("sketch", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=300)),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("done", "Done"), ("failed", "Failed")],
                        max_length=10,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SegmentStatistics",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=300)),
                ("signature", models.TextField()),
                ("segments", models.BinaryField()),
                ("rows", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("unused_since", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SubsetScore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("design", models.CharField(max_length=32)),
                ("value", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("resamples", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="TestedPairs",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("test", models.CharField(max_length=40)),
                ("rivals", models.BinaryField()),
                ("pairs", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="queue",
            field=models.CharField(
                choices=[
                    ("uploads", "Uploads"),
                    ("interactive", "Interactive"),
                    ("bulk", "Bulk"),
                    ("models", "Models"),
                    ("mail", "Mail"),
                ],
                default="bulk",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="revision",
            field=models.CharField(
                default=leaderboard.models.fields.random_key, editable=False, max_length=10
            ),
        ),
        migrations.AddField(
            model_name="taskversion", name="salt", field=models.CharField(blank=True, max_length=10)
        ),
        migrations.AddField(
            model_name="taskversion", name="unused_since", field=models.DateTimeField(null=True)
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("score", "Score"),
                    ("metric", "Score on one metric"),
                    ("tests", "Tests of a board's pairs"),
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
                    ("tidy", "Removal of unused data"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Awaited"), (3, "Later")], default=0
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["status", "queue", "priority", "not_before", "id"], name="next_job"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "score")),
                fields=("version", "submission"),
                name="one_scoring_job",
            ),
        ),
        migrations.AddField(
            model_name="output",
            name="resembles",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="leaderboard.submission",
            ),
        ),
        migrations.AddField(
            model_name="output",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="outputs",
                to="leaderboard.submission",
            ),
        ),
        migrations.AddField(
            model_name="output",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="outputs",
                to="leaderboard.taskversion",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="measurement",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="leaderboard.measurement",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="output",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="leaderboard.output",
            ),
        ),
        migrations.AddField(
            model_name="segmentstatistics",
            name="measurement",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="statistics",
                to="leaderboard.measurement",
            ),
        ),
        migrations.AddField(
            model_name="subsetscore",
            name="measurement",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="scores",
                to="leaderboard.measurement",
            ),
        ),
        migrations.AddField(
            model_name="testedpairs",
            name="score",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="leaderboard.subsetscore",
            ),
        ),
        migrations.AddConstraint(
            model_name="output",
            constraint=models.UniqueConstraint(fields=("version", "submission"), name="one_output"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("output", "metric"), name="one_result"),
        ),
        migrations.AddConstraint(
            model_name="segmentstatistics",
            constraint=models.UniqueConstraint(
                fields=("measurement", "reference"), name="statistics_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="subsetscore",
            constraint=models.UniqueConstraint(fields=("measurement", "design"), name="score_once"),
        ),
    ]
