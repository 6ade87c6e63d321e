"""Write down what stored rows only implied, and have the workers refresh each version."""

from collections import defaultdict

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

SMALLEST_PUBLIC_SUBSET = 5


def fill_in(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    campaigns, phases, tasks, submissions = (
        apps.get_model("leaderboard", name).objects.using(editor.connection.alias)
        for name in ("Campaign", "Phase", "Task", "Submission")
    )
    campaigns.filter(phases__isnull=False).update(phases_only=True)
    phases.filter(tasks__isnull=False).update(all_tasks=False)
    for task, last in tasks.values_list("pk").annotate(models.Max("versions__number")):
        tasks.filter(pk=task).update(last_version=last or 0)
    submissions.filter(primary=True).update(picked=models.F("received"))
    # Organizers had the gold file to follow, and a source was handed out in its order.
    submissions.filter(by_organizer=True).update(in_gold_order=True)
    with_source = tasks.filter(versions__state="published", versions__facts__has_source=True)
    submissions.filter(task__in=with_source).update(in_gold_order=True)
    visible = tasks.exclude(campaign__visibility="draft")
    for task in visible.filter(pk__in=with_source.filter(versions__facts__format="table")):
        schedule = phases.filter(campaign=task.campaign_id)
        own = schedule.filter(models.Q(all_tasks=True) | models.Q(tasks=task))
        if not schedule.exists() or own.filter(opens__lte=timezone.now()).exists():
            tasks.filter(pk=task.pk).update(keeps_file_order=True)
    is_released = models.Q(references_released=True) | models.Q(outputs_released=True)
    visible.filter(is_released).update(was_released=True)


def refresh_versions(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Until its worker has read the files, a column with any small part is hidden whole."""
    versions, runs = (
        apps.get_model("leaderboard", name).objects.using(editor.connection.alias)
        for name in ("TaskVersion", "Run")
    )
    for version in versions.select_related("task"):
        views, columns = version.facts["views"], defaultdict(list)
        for view in views:
            columns[view["group"]].append(view["segments"])
        for view in views:
            sizes = columns[view["group"]]
            view["is_revealing"] = bool(view["group"]) and (
                min(sizes) < SMALLEST_PUBLIC_SUBSET
                or 0 < views[0]["segments"] - sum(sizes) < SMALLEST_PUBLIC_SUBSET
            )
        version.spec |= {"source_columns": [], "keeps_file_order": version.task.keeps_file_order}
        version.save(update_fields=["facts", "spec"])
        if version.state != "retired":
            task = version.task
            runs.create(kind="upgrade", campaign_id=task.campaign_id, task=task, version=version)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_explicit_rules")]

    operations = [migrations.RunPython(fill_in), migrations.RunPython(refresh_versions)]
