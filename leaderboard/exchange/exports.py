"""The exports of a campaign. Each waits for the results that it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import PendingError
from leaderboard.exchange import archive, package, snapshots
from leaderboard.jobs import queue
from leaderboard.models import Campaign, Job, Submission, TaskVersion
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import acting_as
from leaderboard.policy.viewers import Patience, Role


@dataclass(frozen=True)
class Export:
    """One kind of export, and how it is written."""

    # Whose view of the campaign it has.
    role: Role
    # It ends by finishing the job.
    write: Callable[[Job, CampaignAccess], None]
    # What the dashboard offers it as, if it is a file to download.
    button: str = ""


EXPORTS: dict[str, Export] = {
    Job.Kind.FREEZE: Export(Role.VISITOR, snapshots.freeze),
    Job.Kind.PACKAGE: Export(Role.ORGANIZER, package.build_package, "Make the findings package"),
    Job.Kind.ARCHIVE: Export(Role.VISITOR, archive.build_archive, "Make a static archive"),
}


def _awaited(campaign: Campaign) -> QuerySet[Job]:
    """The unfinished work that will change the boards by itself."""
    for_review = Q(version__state=TaskVersion.State.DRAFT, version__publish_when_scored=False)
    kinds = (Job.Kind.SCORE, Job.Kind.METRIC, Job.Kind.JUDGMENTS, Job.Kind.UPGRADE)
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
    """Queue one of the `EXPORTS`. A double click starts one."""
    with changing(campaign.pk, only_tasks=[]):
        if waiting := campaign.jobs.filter(kind=kind, status=Job.Status.QUEUED).first():
            Job.objects.filter(pk=waiting.pk).update(created=timezone.now())
            return waiting
        # One that is running may have read the results before their last change.
        running = campaign.jobs.filter(kind=kind, status=Job.Status.RUNNING).last()
        last_change = campaign.audit.exclude(action="started").first()
        if running and not (last_change and last_change.at > running.created):
            return running
        record(campaign.pk, user, "started", Job.Kind(kind).label)
        priority = Job.Priority.LATER if _awaited(campaign).exists() else Job.Priority.AWAITED
        return queue.enqueue(kind, campaign=campaign, user=user, priority=priority)


def run_export(export: Export, job: Job) -> None:
    """Write the export, once all that was received before it was asked for has its results."""
    assert job.campaign is not None
    if count := _still_to_come(job.campaign, job.created):
        return queue.postpone(job, 1, f"Results still to come: {count:,}.")
    try:
        export.write(job, acting_as(export.role, job.campaign, Patience.WORKER))
    except PendingError:
        # It stopped short of its time limit. The pairs that it has tested are stored.
        queue.postpone(job, 0, "Testing pairs of systems.")
