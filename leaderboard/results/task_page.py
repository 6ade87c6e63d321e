"""The frame that all of a task's pages share, with their tabs."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse

from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.folds import fold_subsets
from leaderboard.web.pages import campaign_page


def task_page(
    request: HttpRequest,
    access: TaskAccess,
    template: str,
    context: Mapping[str, Any],
    status: int = 200,
) -> HttpResponse:
    """Render one of a task's pages, with the tabs that the viewer may open."""
    has_human = access.sees_human and access.version.imported.filter(is_human=True).exists()
    tabs = {"board": "Board", "matrix": "Significance"}
    if fold_subsets(access):
        tabs["folds"] = "Folds"
    if has_human:
        tabs["human"] = "Human ranking"
    if has_human and access.sees_final_scores:
        tabs["correlations"] = "Metrics and people"
    tabs["submit"] = "Data and submitting"
    frame = {"access": access, "task": access.task, "facts": access.version.facts, "tabs": tabs}
    return campaign_page(request, access.in_campaign, template, frame | dict(context), status)
