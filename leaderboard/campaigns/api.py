"""Campaigns in the API."""

from typing import Any

from django.http import HttpRequest
from ninja import Router

from leaderboard.policy import viewers
from leaderboard.policy.finding import each_task, find_campaign, viewer_of
from leaderboard.tasks.summary import task_summary

router = Router(tags=["Campaigns"])


@router.get("/campaigns")
def list_campaigns(request: HttpRequest) -> Any:
    """The campaigns that you may see."""
    return {
        "campaigns": list(viewers.campaigns(viewer_of(request)).values("slug", "title", "summary"))
    }


@router.get("/campaigns/{slug:campaign}")
def read_campaign(request: HttpRequest, campaign: str) -> Any:
    """A campaign with its tasks, phases and questions, and your team."""
    access = find_campaign(request, campaign)
    row = access.campaign
    phase_fields = (
        "slug",
        "title",
        "kind",
        "opens",
        "closes",
        "daily_quota",
        "total_quota",
        "shows",
    )
    return {
        "slug": row.slug,
        "title": row.title,
        "summary": row.summary,
        "team": access.team and access.team.name,
        "tasks": list(map(task_summary, each_task(access))),
        "phases": list(row.phases.values(*phase_fields)),
        "questions": list(row.questions.values("slug", "text", "choices", "required")),
    }
