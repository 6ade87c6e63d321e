"""Call each thing by the word that users see: job, extension, subset."""

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rename_views(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    versions = apps.get_model("leaderboard", "TaskVersion").objects.using(editor.connection.alias)
    for version in versions.all():
        version.facts["subsets"] = version.facts.pop("views")
        version.save(update_fields=["facts"])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_reread_versions")]

    operations = [
        migrations.RemoveConstraint("allowance", "one_allowance"),
        migrations.RemoveConstraint("statistics", "one_statistics"),
        migrations.RemoveConstraint("score", "one_score"),
        migrations.RenameModel("Run", "Job"),
        migrations.RenameModel("Allowance", "Extension"),
        migrations.RenameModel("Column", "ImportedScores"),
        migrations.RenameField("judgmentfile", "run", "job"),
        migrations.RenameField("statistics", "run", "job"),
        migrations.RenameField("score", "run", "job"),
        migrations.RenameField("score", "view", "subset"),
        migrations.RenameField("importedscores", "view", "subset"),
        migrations.RenameIndex(
            model_name="job",
            new_name="leaderboard_status_dbe41d_idx",
            old_name="leaderboard_status_12102a_idx",
        ),
        migrations.RenameIndex(
            model_name="job",
            new_name="leaderboard_kind_12c83d_idx",
            old_name="leaderboard_kind_69b82c_idx",
        ),
        migrations.AlterField(
            model_name="extension",
            name="phase",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="extensions",
                to="leaderboard.phase",
            ),
        ),
        migrations.AlterField(
            model_name="extension",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="extensions",
                to="leaderboard.team",
            ),
        ),
        migrations.AlterField(
            model_name="importedscores",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="imported",
                to="leaderboard.taskversion",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="campaign",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="leaderboard.campaign",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="leaderboard.submission",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="leaderboard.task",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="leaderboard.taskversion",
            ),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(fields=("team", "phase"), name="one_extension"),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(
                fields=("job", "subset", "metric"), name="one_score"
            ),
        ),
        migrations.AddConstraint(
            model_name="statistics",
            constraint=models.UniqueConstraint(
                fields=("job", "metric", "reference"), name="one_statistics"
            ),
        ),
        migrations.RunPython(rename_views),
    ]
