"""What the views share: finding their campaign or task, and the frame of their page."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.access import campaign_access, task_access, viewer_of
from leaderboard.queries.boards import fold_views
from leaderboard.queries.selection import Selection
from leaderboard.queries.submissions import find_submission

View = Callable[..., HttpResponse]


def campaign_view(view: View) -> View:
    @wraps(view)
    def find(request: HttpRequest, campaign: str, **arguments: Any) -> HttpResponse:
        return view(request, campaign_access(viewer_of(request), campaign), **arguments)

    return find


def task_view(view: View) -> View:
    @wraps(view)
    def find(request: HttpRequest, access: Access, task: str, **arguments: Any) -> HttpResponse:
        return view(request, task_access(access, task), **arguments)

    return campaign_view(find)


def submission_view(view: View) -> View:
    @wraps(view)
    def find(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        return view(request, *find_submission(viewer_of(request), key), **arguments)

    return find


def selected(request: HttpRequest) -> Selection:
    return Selection.from_query(request.GET)


def campaign_page(
    request: HttpRequest,
    access: Access,
    template: str,
    context: Mapping[str, Any],
    status: int = 200,
) -> HttpResponse:
    frame = {"access": access, "campaign": access.campaign}
    return render(request, f"board/{template}.html", frame | dict(context), status=status)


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


class Choice(NamedTuple):
    title: str
    query: str
    is_current: bool


def choices(
    request: HttpRequest, name: str, options: Iterable[tuple[str, str]], current: str
) -> list[Choice]:
    """Links that change one part of the address. A single option is no choice."""
    links = []
    for value, title in options:
        query = request.GET.copy()
        query.pop("page", None)
        query.setlist(name, [value] if value else [])
        links.append(Choice(title, f"?{query.urlencode()}", value == current))
    return links if len(links) > 1 else []
