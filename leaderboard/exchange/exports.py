"""The steps that end a campaign."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from leaderboard.campaigns.changes import changing, record
from leaderboard.jobs import queue
from leaderboard.models import Campaign, Job, Submission, TaskVersion


def _awaited(campaign: Campaign) -> QuerySet[Job]:
    """The unfinished work that will change the boards by itself."""
    for_review = Q(version__state=TaskVersion.State.DRAFT, version__publish_when_scored=False)
    kinds = (Job.Kind.SCORE, Job.Kind.JUDGMENTS, Job.Kind.UPGRADE)
    counts = Q(submission=None) | Q(submission__in=Submission.objects.standing().values("pk"))
    jobs = campaign.jobs.filter(counts, kind__in=kinds, status__in=Job.UNFINISHED)
    return jobs.exclude(for_review)


def _still_to_come(campaign: Campaign, asked: datetime) -> int:
    """How many jobs an export that was asked for then must wait for. Later uploads are not."""
    # An import names its campaign, and queues its scoring, only as it ends.
    may_change_it = Q(user__in=campaign.organizers.all()) | Q(user__is_superuser=True)
    imports = Job.objects.filter(may_change_it, kind=Job.Kind.IMPORT, created__lte=asked)
    imported = imports.filter(campaign=campaign).aggregate(at=Max("finished"))["at"]
    upgraded = campaign.jobs.filter(kind=Job.Kind.UPGRADE).aggregate(at=Max("created"))["at"]
    until = max(filter(None, [asked, imported, upgraded]))
    earlier = _awaited(campaign).filter(created__lte=until)
    return imports.filter(status__in=Job.UNFINISHED).count() + earlier.count()


def start_export(campaign: Campaign, kind: str, user: User | None) -> Job:
    """Frozen results, the findings package or the static archive. A double click starts one."""
    with changing(campaign.pk):
        if waiting := campaign.jobs.filter(kind=kind, status=Job.Status.QUEUED).first():
            Job.objects.filter(pk=waiting.pk).update(created=timezone.now())
            return waiting
        # One that is running may have read the results before their last change.
        running = campaign.jobs.filter(kind=kind, status=Job.Status.RUNNING).last()
        last_change = campaign.audit.exclude(action="started").first()
        if running and not (last_change and last_change.at > running.created):
            return running
        record(campaign.pk, user, "started", Job.Kind(kind).label)
        priority = Job.Priority.BULK if _awaited(campaign).exists() else Job.Priority.AWAITED
        return queue.enqueue(kind, campaign=campaign, user=user, priority=priority)


def once_results_are_in(export: Callable[[Job], None]) -> Callable[[Job], None]:
    """Put an export off until all that was received before it was asked for has its results."""

    @wraps(export)
    def run_or_wait(job: Job) -> None:
        assert job.campaign is not None
        if count := _still_to_come(job.campaign, job.created):
            queue.postpone(job, 1, f"Results still to come: {count:,}.")
        else:
            export(job)

    return run_or_wait
