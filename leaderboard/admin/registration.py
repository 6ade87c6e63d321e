from typing import Any

from allauth.account.models import EmailAddress
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User

from leaderboard import models
from leaderboard.admin import campaigns, judgments, records, submissions, tasks, teams
from leaderboard.admin.inlines import ExistingRows
from leaderboard.merging import MergingModelForm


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


def register_all() -> None:
    # Importing Django's own UserAdmin registers these two.
    admin.site.unregister([User, Group])
    admin.site.register(User, AccountAdmin)
    admin.site.register(models.Campaign, campaigns.CampaignAdmin)
    admin.site.register(models.Task, tasks.TaskAdmin)
    admin.site.register(models.Team, teams.TeamAdmin)
    admin.site.register(models.Submission, submissions.SubmissionAdmin)
    admin.site.register(models.JudgmentFile, judgments.JudgmentAdmin)
    admin.site.register(models.Run, records.RunAdmin)
    admin.site.register(models.AuditEntry, records.AuditAdmin)
    admin.site.register(models.Mail, records.MailAdmin)
