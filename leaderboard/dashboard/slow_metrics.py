"""What organizers are told of the models queue, and of metrics that failed."""

from dataclasses import dataclass

from django.db.models import Count, Max, QuerySet

from leaderboard.models import Campaign, Job, TaskVersion
from leaderboard.results.outlook import Backlog, Outlook


@dataclass(frozen=True)
class SlowMetrics:
    outlooks: list[tuple[TaskVersion, list[Outlook]]]
    lacks_a_worker: bool


def slow_metrics(versions: QuerySet[TaskVersion]) -> SlowMetrics:
    """How far the slow metrics of these versions are, on all their submissions."""
    backlog = Backlog()
    waiting = versions.filter(pk__in={job.version for job in backlog.jobs}).select_related("task")
    outlooks = []
    for version in waiting.exclude(state=TaskVersion.State.RETIRED).order_by("task", "number"):
        submissions = set(version.outputs.values_list("submission", flat=True))
        outlooks.append((version, backlog.outlooks(version, submissions)))
    return SlowMetrics(outlooks, lacks_a_worker=bool(outlooks) and backlog.lacks_a_worker)


def _failed_metrics(campaign: Campaign) -> QuerySet[Job]:
    failed = campaign.jobs.filter(kind=Job.Kind.METRIC, status=Job.Status.FAILED)
    return failed.exclude(version__state=TaskVersion.State.RETIRED)


def failed_alike(campaign: Campaign, job_id: int | None) -> QuerySet[Job]:
    """The failed jobs that have the metric and the message of this one."""
    failed = _failed_metrics(campaign)
    job = failed.filter(pk=job_id or 0).first()
    if job is None:
        return failed.none()
    return failed.filter(arguments__metric=job.arguments["metric"], message=job.message)


def common_failures(campaign: Campaign) -> list[tuple[Job, int]]:
    """Where a metric failed in one way on several outputs: one of the jobs, and their number."""
    groups = _failed_metrics(campaign).values_list("arguments__metric", "message").order_by()
    rows = groups.annotate(count=Count("id"), newest=Max("id")).filter(count__gt=1)
    counts = {newest: count for _, _, count, newest in rows}
    return [(job, counts[job.pk]) for job in Job.objects.filter(pk__in=counts).order_by("-id")]
