"""A task's source, template and references, as downloads."""

from django.http import HttpRequest, HttpResponse

from leaderboard.policy.task_access import TaskAccess
from leaderboard.tasks import downloads
from leaderboard.web.pages import task_view
from leaderboard.web.responses import attachment


@task_view
def download(request: HttpRequest, access: TaskAccess, name: str) -> HttpResponse:
    return attachment(downloads.task_file(access, name))
