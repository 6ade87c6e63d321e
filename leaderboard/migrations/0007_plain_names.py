"""Call each thing by the word that users see: job, extension, subset."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_reread_versions")]

    operations = [
        migrations.RemoveConstraint("allowance", "one_allowance"),
        migrations.RenameModel("Run", "Job"),
        migrations.RenameModel("Allowance", "Extension"),
        migrations.RenameModel("Column", "ImportedScores"),
        migrations.RenameField("judgmentfile", "run", "job"),
        migrations.RenameField("job", "result", "outcome"),
        migrations.RenameField("importedscores", "view", "subset"),
        migrations.RemoveIndex("job", "leaderboard_status_12102a_idx"),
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
    ]
