"""A campaign's form in the admin, with its phases, pages, questions and invitations."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.accounts.fields import AccountsField
from leaderboard.campaigns import teams
from leaderboard.campaigns.admin_inlines import Inline
from leaderboard.campaigns.phases import rescheduling
from leaderboard.campaigns.scoped_admin import ScopedAdmin
from leaderboard.models import Campaign, Invitation, Page, Phase, Question, Task
from leaderboard.policy import viewers
from leaderboard.tasks.switches import remember_releases
from leaderboard.web.admin_site import user_of
from leaderboard.web.merging import MergingModelForm


class PhaseForm(MergingModelForm):
    def clean(self) -> Any:
        """A tick at a task means that task alone, unless "all tasks" has just been ticked too."""
        data = self.cleaned_data
        if data.get("tasks") and data.get("all_tasks"):
            if "all_tasks" in self.changed_data:
                self.add_error("all_tasks", "Untick either this or the tasks below.")
            else:
                data["all_tasks"] = False
        return super().clean()


class PhaseInline(Inline):
    model = Phase
    form = PhaseForm
    prepopulated_fields = {"slug": ["title"]}

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        formset = super().get_formset(request, obj, **options)
        formset.form.base_fields["tasks"] = forms.ModelMultipleChoiceField(
            obj.tasks.all() if obj else Task.objects.none(),
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="Or these tasks alone. A task that is in no phase is not open.",
        )
        return formset


class PageInline(Inline):
    model = Page
    prepopulated_fields = {"slug": ["title"]}


class QuestionInline(Inline):
    model = Question


class InvitationInline(Inline):
    model = Invitation
    fields = ("email", "state")
    readonly_fields = ("state",)

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).filter(team=None).select_related("accepted_by")

    @admin.display(description="Link")
    def state(self, invitation: Invitation) -> str:
        if invitation.accepted_by:
            return f"Accepted by {invitation.accepted_by}."
        if invitation.pk:
            return invitation.link
        return "Mailed when you save. It works once the campaign is no draft."


class CampaignForm(MergingModelForm):
    organizers = AccountsField(help_text="Usernames. Whoever creates a campaign is one.")

    def clean_organizers(self) -> Any:
        if (
            self.instance.pk
            and self.instance.organizers.exists()
            and not self.cleaned_data["organizers"]
        ):
            raise forms.ValidationError("A campaign needs an organizer.")
        return self.cleaned_data["organizers"]


class CampaignEditor(ScopedAdmin):
    """The list and the form. The dashboard and imports add their pages in `admin.py`."""

    form = CampaignForm
    list_display = ("title", "slug", "visibility", "anonymous", "dashboard_link")
    list_filter = ("visibility",)
    search_fields = ("title", "slug")
    actions = None
    inlines = [PhaseInline, PageInline, QuestionInline, InvitationInline]
    fixed_fields = ("slug",)
    fieldsets = [
        (None, {"fields": ["title", "slug", "summary", "description", "organizers"]}),
        (
            "Rules",
            {
                "fields": [
                    "visibility",
                    "anonymous",
                    "approve_teams",
                    "phases_only",
                    "terms",
                    "overall_method",
                ]
            },
        ),
    ]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return viewers.may_create_campaigns(user_of(request))

    def view_on_site(self, obj: Campaign) -> str:
        return obj.get_absolute_url()

    @admin.display(description="Dashboard")
    def dashboard_link(self, campaign: Campaign) -> str:
        return format_html(
            '<a href="{}">Open the dashboard</a>', reverse("admin:dashboard", args=[campaign.pk])
        )

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        with rescheduling(form.instance):
            super().save_related(request, form, formsets, change)
        remember_releases(form.instance.pk)
        if not change:
            form.instance.organizers.add(request.user)
        for formset in formsets:
            if formset.model is Invitation:
                for invitation in formset.new_objects:
                    teams.send_invitation(invitation)

    def response_post_save_add(self, request: HttpRequest, obj: Campaign) -> Any:
        return redirect("admin:dashboard", obj.pk)
