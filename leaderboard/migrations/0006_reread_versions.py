"""Give each version the new reading options, and have the workers read its files by the new rules."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def reread_versions(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    versions, runs = (
        apps.get_model("leaderboard", name).objects.using(editor.connection.alias)
        for name in ("TaskVersion", "Run")
    )
    for version in versions.select_related("task"):
        version.spec |= {"columns": {}, "input_format": "", "header": None, "unlabelled": ""}
        version.save(update_fields=["spec"])
        waiting = runs.filter(kind="upgrade", version=version, status__in=("queued", "running"))
        if version.state != "retired" and not waiting.exists():
            task = version.task
            runs.create(kind="upgrade", campaign_id=task.campaign_id, task=task, version=version)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0005_reading_options")]

    operations = [migrations.RunPython(reread_versions)]
