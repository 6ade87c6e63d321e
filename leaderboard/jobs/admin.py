"""The queue, as organizers see it."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.campaigns.retrying import retry_jobs
from leaderboard.campaigns.scoped_admin import OwnChoices, ReadOnlyAdmin
from leaderboard.models import Job


class JobAdmin(ReadOnlyAdmin):
    list_display = (
        "__str__",
        "task",
        "submission",
        "queue",
        "status",
        "attempt",
        "created",
        "finished",
        "message",
    )
    fields = (
        "kind",
        "queue",
        "status",
        "attempt",
        "progress",
        "message",
        "created",
        "started",
        "finished",
    )
    list_filter = (("campaign", OwnChoices), "status", "queue", "kind")
    list_select_related = ("task", "submission")
    actions = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).defer("outcome")

    @admin.action(description="Retry the failed ones")
    def retry(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        self.message_user(request, f"{retry_jobs(chosen, request.user)} are queued again.")
