"""Wiring: the admin, made of each feature's part."""

from django.contrib import admin
from django.contrib.auth.models import Group, User

from leaderboard import models
from leaderboard.accounts.admin import AccountAdmin, MailAdmin, MailColumn
from leaderboard.campaigns.admin import audit_log, campaigns, teams
from leaderboard.dashboard.admin import DashboardPages
from leaderboard.exchange.admin import ImportPages
from leaderboard.jobs.admin import JobAdmin
from leaderboard.judgments.admin import JudgmentAdmin
from leaderboard.submissions.admin import SubmissionAdmin
from leaderboard.tasks.admin import tasks


class CampaignAdmin(ImportPages, DashboardPages, campaigns.CampaignEditor):
    """A campaign's form, with the pages that other features add to it."""


class JobAdminWithMail(MailColumn, JobAdmin):
    """The list of jobs, in which a superuser sees what each mail is."""


def register_all() -> None:
    """Give the admin site each model's admin."""
    # Importing Django's own UserAdmin registers these two.
    admin.site.unregister([User, Group])
    admin.site.register(User, AccountAdmin)
    admin.site.register(models.Campaign, CampaignAdmin)
    admin.site.register(models.Task, tasks.TaskAdmin)
    admin.site.register(models.Team, teams.TeamAdmin)
    admin.site.register(models.Submission, SubmissionAdmin)
    admin.site.register(models.JudgmentFile, JudgmentAdmin)
    admin.site.register(models.Job, JobAdminWithMail)
    admin.site.register(models.AuditEntry, audit_log.AuditAdmin)
    admin.site.register(models.Mail, MailAdmin)
