"""Add MQM weights to files of judgments, and write down how the stored ones were read."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

APPRAISE_COLUMNS = {"annotator": 0, "system": 1, "segment": 2, "score": 6}


def fill_in(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    files, runs = (
        apps.get_model("leaderboard", name).objects.using(editor.connection.alias)
        for name in ("JudgmentFile", "Run")
    )
    for run in runs.filter(arguments__has_key="choices"):
        run.arguments["choices"].setdefault("weights", {})
        run.save(update_fields=["arguments"])
    for file in files.all():
        if file.applied:
            file.applied = {"weights": {}} | file.applied | _as_it_was_read(file)
        if "left_out" in file.report:
            file.report["reading"] = _reading(file.report)
        file.save(update_fields=["applied", "report"])


def _as_it_was_read(file: Any) -> dict[str, Any]:
    """What the organizer saw in the preview and imported, where today's rules would ask or differ."""
    report = file.report
    choices: dict[str, Any] = {}
    # The report is of another reading if corrections were previewed, but not imported.
    is_corrected = any(
        getattr(file, key) != file.applied[key] for key in ("columns", "first_segment")
    )
    if is_corrected or report.get("metrics") != file.applied["metrics"]:
        return choices
    positions = {
        role: report["headings"].index(heading) for role, heading in report["columns"].items()
    }
    # The numbers of Appraise and MQM follow their formats' rules, and were at times misread.
    is_table = report["kind"] != "mqm" and positions != APPRAISE_COLUMNS
    if is_table and file.applied["first_segment"] is None:
        choices["first_segment"] = report["first_segment"]
    if file.file_name.endswith(".score") and not file.applied["name"]:
        choices["name"] = report["metrics"][0].removeprefix("human:")
    return choices


def _reading(report: dict[str, Any]) -> list[str]:
    first = report["first_segment"]
    sentences = [f"{count:,} are left out: {why}." for why, count in report.pop("left_out").items()]
    return sentences + ([] if first is None else [f"Segment numbers start at {first}."])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0003_fill_explicit_rules")]

    operations = [
        migrations.AddField(
            model_name="judgmentfile",
            name="weights",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name="judgmentfile",
            name="name",
            field=models.CharField(
                blank=True,
                help_text="The metric's name, which picks it from a file that has several; or the"
                " criterion, if the file names none. Files with the same criterion are pooled.",
                max_length=60,
            ),
        ),
        migrations.RunPython(fill_in),
    ]
