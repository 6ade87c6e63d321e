"""The steps that end a campaign."""

from collections.abc import Callable
from functools import wraps

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from leaderboard.models import Campaign, Run, TaskVersion
from leaderboard.services import queue
from leaderboard.services.changes import changing, record


def reveal_names(campaign: Campaign, who: object) -> None:
    with changing(campaign.pk):
        Campaign.objects.filter(pk=campaign.pk).update(anonymous=False)
        record(campaign.pk, who, "revealed the names in", campaign)


def _awaited(campaign: Campaign) -> QuerySet[Run]:
    """The unfinished work that will change the boards by itself."""
    for_review = Q(version__state=TaskVersion.State.DRAFT, version__publish_when_scored=False)
    kinds = (Run.Kind.SCORE, Run.Kind.JUDGMENTS, Run.Kind.UPGRADE)
    return campaign.runs.filter(kind__in=kinds, status__in=Run.UNFINISHED).exclude(for_review)


def start_export(campaign: Campaign, kind: str, user: User | None) -> Run:
    """Frozen results, the findings package or the static archive. A double click starts one."""
    with changing(campaign.pk):
        # One that is running may have read the results before their last change.
        if waiting := campaign.runs.filter(kind=kind, status=Run.Status.QUEUED).first():
            Run.objects.filter(pk=waiting.pk).update(created=timezone.now())
            return waiting
        running = campaign.runs.filter(kind=kind, status=Run.Status.RUNNING).last()
        last_change = campaign.audit.exclude(action="started").first()
        if running and not (last_change and last_change.at > running.created):
            return running
        record(campaign.pk, user, "started", Run.Kind(kind).label)
        priority = Run.Priority.BULK if _awaited(campaign).exists() else Run.Priority.AWAITED
        return queue.enqueue(kind, campaign=campaign, user=user, priority=priority)


def once_results_are_in(export: Callable[[Run], None]) -> Callable[[Run], None]:
    """Put an export off until all that was received before it was asked for has its results."""

    @wraps(export)
    def run_or_wait(run: Run) -> None:
        assert run.campaign is not None
        # An import names its campaign, and queues its scoring, only as it ends.
        imports = Run.objects.filter(kind=Run.Kind.IMPORT, created__lte=run.created)
        count = imports.filter(status__in=Run.UNFINISHED).count()
        imported = imports.filter(campaign=run.campaign).aggregate(at=Max("finished"))["at"]
        until = max(run.created, imported or run.created)
        if count := count + _awaited(run.campaign).filter(created__lte=until).count():
            queue.postpone(run, 1, f"Results still to come: {count:,}.")
        else:
            export(run)

    return run_or_wait
