"""Tasks and their files in the API."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Router

from leaderboard.judgments.ranking import criteria
from leaderboard.policy.finding import each_task, find_campaign, find_task
from leaderboard.submissions.quotas import quota_left
from leaderboard.tasks import downloads, subsets
from leaderboard.tasks.summary import task_summary
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import attachment

router = Router(tags=["Tasks"])


@router.get("/campaigns/{slug:campaign}/tasks")
def list_tasks(request: HttpRequest, campaign: str) -> Any:
    """A campaign's tasks."""
    return {"tasks": list(map(task_summary, each_task(find_campaign(request, campaign))))}


@router.get(API_TASK)
def read_task(request: HttpRequest, campaign: str, task: str) -> Any:
    """A task with its subsets and criteria, and your deadline and remaining quota."""
    access = find_task(request, campaign, task)
    phase = access.open_phase
    return task_summary(access) | {
        "version": access.version.number,
        "subsets": {
            subset.key: subset.segments for subset in subsets.visible_subsets(access).values()
        },
        "criteria": list(criteria(access)),
        "deadline": phase and access.deadline(phase),
        "quota_left": asdict(quota_left(access, phase)),
    }


@router.get(API_TASK + "/files/{name}")
def download_task_file(request: HttpRequest, campaign: str, task: str, name: str) -> HttpResponse:
    """The source, the template, or reference-A and so on once they are released."""
    return attachment(downloads.task_file(find_task(request, campaign, task), name))
