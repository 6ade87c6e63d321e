"""Drop the tables and fields whose contents are results now."""

from django.db import migrations, models

from leaderboard.models.fields import FiguresDecoder


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0009_fill_results")]

    operations = [
        migrations.DeleteModel("Score"),
        migrations.DeleteModel("Statistics"),
        migrations.RemoveConstraint(model_name="job", name="scored_once"),
        migrations.RemoveConstraint(model_name="job", name="one_position"),
        migrations.RemoveField(model_name="taskversion", name="scored"),
        migrations.RemoveField(model_name="job", name="format"),
        migrations.RemoveField(model_name="job", name="position"),
        migrations.RemoveField(model_name="job", name="resemblance"),
        migrations.RemoveField(model_name="job", name="resembles"),
        migrations.RemoveField(model_name="job", name="sketch"),
        migrations.AlterField(
            model_name="job",
            name="outcome",
            field=models.JSONField(default=dict, decoder=FiguresDecoder),
        ),
    ]
