"""Find a campaign or task. One that the viewer may not see does not exist."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from leaderboard.models import Campaign, Submission, Task, TaskVersion
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Patience, Role, Viewer, campaigns

# Keys of a request's META that no client can set: when its last byte came, and the `Viewer` of a
# request that a worker makes up.
RECEIVED = "mtboard.received"
VIEWER = "mtboard.viewer"


def viewer_of(request: HttpRequest) -> Viewer:
    """Who sent a request, and when its last byte came."""
    if isinstance(given := request.META.get(VIEWER), Viewer):
        return given
    return Viewer(
        user=request.user if isinstance(request.user, User) else None,
        now=request.META.get(RECEIVED) or timezone.now(),
        # The addresses of pages end in a slash, and no others do.
        patience=Patience.PAGE if request.path.endswith("/") else Patience.DOWNLOAD,
    )


def access_to_campaign(viewer: Viewer, slug: str) -> CampaignAccess:
    """The viewer's access to a campaign, or a 404."""
    return CampaignAccess(viewer, get_object_or_404(campaigns(viewer), slug=slug))


def _published(in_campaign: CampaignAccess) -> QuerySet[TaskVersion]:
    versions = TaskVersion.objects.filter(state=TaskVersion.State.PUBLISHED)
    return (
        versions.filter(task__campaign=in_campaign.campaign).select_related("task").order_by("task")
    )


def access_to_task(in_campaign: CampaignAccess, slug: str) -> TaskAccess:
    """The viewer's access to the published version of a task, or a 404."""
    return TaskAccess(in_campaign, get_object_or_404(_published(in_campaign), task__slug=slug))


def each_task(in_campaign: CampaignAccess) -> list[TaskAccess]:
    """The viewer's access to each task that has a published version."""
    return [TaskAccess(in_campaign, version) for version in _published(in_campaign)]


def acting_as(role: Role, campaign: Campaign, patience: Patience = Patience.PAGE) -> CampaignAccess:
    """A campaign as any of its organizers, or any visitor, finds it."""
    return CampaignAccess(Viewer(None, timezone.now(), role, patience), campaign)


def as_organizer(task: Task) -> TaskAccess:
    """A task as any of its organizers finds it, for work that has no viewer."""
    return access_to_task(acting_as(Role.ORGANIZER, task.campaign), task.slug)


def refreshed(access: TaskAccess) -> TaskAccess:
    """The same viewer's access as it is stored now, to check again once a lock is held."""
    in_campaign = access_to_campaign(access.in_campaign.viewer, access.campaign.slug)
    return access_to_task(in_campaign, access.task.slug)


def find_campaign(request: HttpRequest, campaign: str) -> CampaignAccess:
    return access_to_campaign(viewer_of(request), campaign)


def find_task(request: HttpRequest, campaign: str, task: str) -> TaskAccess:
    return access_to_task(find_campaign(request, campaign), task)


def find_submission(viewer: Viewer, key: str) -> tuple[TaskAccess, Submission]:
    """A submission that the viewer may know of, with the access to its task; or a 404."""
    submissions = Submission.objects.select_related("task__campaign", "team", "phase")
    submission = get_object_or_404(submissions, key=key, task__campaign__in=campaigns(viewer))
    in_campaign = CampaignAccess(viewer, submission.task.campaign)
    access = access_to_task(in_campaign, submission.task.slug)
    if not access.submissions().filter(pk=submission.pk).exists():
        raise Http404("No Submission matches the given query.")
    return access, submission
