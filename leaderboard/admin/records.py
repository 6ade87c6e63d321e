"""Lists to read: the queue, the audit log and the outbox."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.admin.scoping import OwnChoices, ScopedAdmin
from leaderboard.admin.site import user_of
from leaderboard.models import Run
from leaderboard.services import failures


class ReadOnlyAdmin(ScopedAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission


class RunAdmin(ReadOnlyAdmin):
    list_display = (
        "__str__",
        "task",
        "submission",
        "status",
        "attempt",
        "created",
        "finished",
        "message",
    )
    fields = ("kind", "status", "attempt", "progress", "message", "created", "started", "finished")
    list_filter = (("campaign", OwnChoices), "status", "kind")
    list_select_related = ("task", "submission")
    actions = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("result", "sketch")

    @admin.action(description="Retry the failed ones")
    def retry(self, request: HttpRequest, chosen: QuerySet[Run]) -> None:
        self.message_user(request, f"{failures.retry(chosen, request.user)} are queued again.")


class AuditAdmin(ReadOnlyAdmin):
    list_display = fields = ("at", "who", "action", "subject", "changes")
    list_filter = (("campaign", OwnChoices),)
    search_fields = ("who", "action", "subject", "changes")


class MailAdmin(ReadOnlyAdmin):
    """It holds links that reset passwords, so it is for the site's administrators."""

    list_display = ("at", "to", "subject")
    search_fields = ("to", "subject")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return user_of(request).is_superuser and not settings.HAS_MAIL_SERVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = admin.ModelAdmin.get_queryset(self, request)
        return rows if self.has_view_permission(request) else rows.none()
