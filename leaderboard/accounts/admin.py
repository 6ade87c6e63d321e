"""Accounts and the outbox, for the site's administrators."""

from typing import Any

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.campaigns.admin_inlines import ExistingRows
from leaderboard.campaigns.scoped_admin import ReadOnlyAdmin
from leaderboard.web.admin_site import user_of
from leaderboard.web.merging import MergingModelForm


class MailAdmin(ReadOnlyAdmin):
    """It holds links that reset passwords, so it is for the site's administrators."""

    list_display = ("at", "to", "subject")
    search_fields = ("to", "subject")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return user_of(request).is_superuser and not settings.HAS_MAIL_SERVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = admin.ModelAdmin.get_queryset(self, request)
        return rows if self.has_view_permission(request) else rows.none()


class AddressInline(admin.StackedInline[EmailAddress, User]):
    model = EmailAddress
    form = MergingModelForm
    formset = ExistingRows
    extra = 0


class AccountForm(MergingModelForm, UserChangeForm[Any]):
    """So that an old page cannot give back a status that was taken away since."""


class AccountAdmin(UserAdmin[User]):
    """For the site's administrators. Staff status lets an account create campaigns."""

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
