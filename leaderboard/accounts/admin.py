"""Accounts, the outbox and queued mail, for the site's administrators."""

from typing import Any

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import HttpRequest
from django.utils.html import format_html_join

from leaderboard.campaigns.admin_inlines import ExistingRows
from leaderboard.campaigns.scoped_admin import ReadOnlyAdmin
from leaderboard.models import Job
from leaderboard.web.admin_site import user_of
from leaderboard.web.merging import MergingModelForm


class MailAdmin(ReadOnlyAdmin):
    """The outbox. Only superusers see it, since it holds links that reset passwords."""

    list_display = ("at", "to", "subject")
    search_fields = ("to", "subject")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return user_of(request).is_superuser and not settings.HAS_MAIL_SERVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = admin.ModelAdmin.get_queryset(self, request)
        return rows if self.has_view_permission(request) else rows.none()


class MailColumn(ReadOnlyAdmin):
    """Adds a mail's recipient, its subject and the server's reply to the list of jobs.

    Only for superusers: an organizer may invite an account without learning its address.
    """

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        jobs = super().get_queryset(request)
        if user_of(request).is_superuser:
            # The list does not load whole outcomes, since reports' are large.
            jobs = jobs.annotate(reply=KT("outcome__reply"))
        return jobs

    def get_list_display(self, request: HttpRequest) -> Any:
        columns = list(super().get_list_display(request))
        return [*columns, "mail"] if user_of(request).is_superuser else columns

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = list(super().get_fields(request, obj))
        is_shown = user_of(request).is_superuser and obj and obj.kind == Job.Kind.MAIL
        return [*fields, "mail"] if is_shown else fields

    def mail(self, job: Any) -> str:
        if job.kind != Job.Kind.MAIL:
            return ""
        lines = (job.arguments["to"], job.arguments["subject"], job.reply)
        return format_html_join("", "<div><bdi>{}</bdi></div>", ([line] for line in lines if line))


class AddressInline(admin.StackedInline[EmailAddress, User]):
    model = EmailAddress
    form = MergingModelForm
    formset = ExistingRows
    extra = 0


class AccountForm(MergingModelForm, UserChangeForm[Any]):
    """Saves only what was edited, so that an old page cannot give back a withdrawn status."""


class AccountAdmin(UserAdmin[User]):
    """All accounts, for superusers. Staff status lets an account create campaigns."""

    form = AccountForm
    inlines = [AddressInline]
    list_display = ("username", "email", "is_staff", "is_superuser", "is_active")
    list_filter = ("is_staff", "is_superuser", "is_active")
    fieldsets = [
        (
            None,
            {"fields": ["username", "password", "email", "is_active", "is_staff", "is_superuser"]},
        )
    ]
