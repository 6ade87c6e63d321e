"""The frame that all of a task's pages share, with their tabs."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse

from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.boards import fold_views
from leaderboard.web.pages import campaign_page


def task_page(
    request: HttpRequest,
    task: TaskAccess,
    template: str,
    context: Mapping[str, Any],
    status: int = 200,
) -> HttpResponse:
    has_human = task.sees_human and task.version.columns.filter(is_human=True).exists()
    tabs = {"board": "Board", "matrix": "Significance"}
    tabs |= {"folds": "Folds"} if fold_views(task) else {}
    tabs |= {"human": "Human ranking"} if has_human else {}
    tabs |= {"correlations": "Metrics and people"} if has_human and task.sees_final_scores else {}
    tabs["submit"] = "Data and submitting"
    frame = {"rules": task, "task": task.task, "facts": task.version.facts, "tabs": tabs}
    return campaign_page(request, task.access, template, frame | dict(context), status)
