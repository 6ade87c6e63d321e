"""Teams in the admin, with their members and extensions."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from leaderboard.campaigns import teams
from leaderboard.campaigns.admin_inlines import Inline
from leaderboard.campaigns.scoped_admin import OwnChoices, ScopedAdmin
from leaderboard.models import Extension, Phase, Team
from leaderboard.web.fields import ListField, shown_in_form
from leaderboard.web.merging import MergingModelForm


class ExtensionInline(Inline):
    model = Extension

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        formset = super().get_formset(request, obj, **options)
        phases = obj.campaign.phases.all() if obj else Phase.objects.none()
        formset.form.base_fields["phase"] = forms.ModelChoiceField(phases)
        return formset


class TeamForm(MergingModelForm):
    people = ListField(
        label="Members",
        help_text="Delete a name to remove that member. Add a username or an address to invite"
        " someone, who becomes a member by accepting.",
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            members = self.instance.members.select_related("user").order_by("pk")
            self.initial["people"] = [member.user for member in members]

    def clean_people(self) -> Any:
        with shown_in_form():
            return teams.find_people(self.instance, self.cleaned_data["people"])

    def clean(self) -> Any:
        data = self.cleaned_data
        if "campaign" in data and "name" in data and "name" in self.changed_data:
            taken = teams.namesake(data["campaign"], data["name"])
            if taken and taken != self.instance:
                self.add_error("name", "This campaign already has a team of that name.")
        return super().clean()


class TeamAdmin(ScopedAdmin):
    form = TeamForm
    fields = ("campaign", "name", "affiliation", "approved", "people", "invited")
    readonly_fields = ("invited",)
    list_display = ("name", "campaign", "affiliation", "contacts", "submitted", "approved")
    list_filter = (("campaign", OwnChoices), "approved")
    list_select_related = ("campaign",)
    search_fields = ("name", "affiliation", "alias")
    actions = ["approve"]
    inlines = [ExtensionInline]

    def get_queryset(self, request: HttpRequest) -> Any:
        return (
            super()
            .get_queryset(request)
            .annotate(count=Count("submissions"))
            .prefetch_related("members__user")
            .order_by("name")
        )

    @admin.display(description="Members")
    def contacts(self, team: Team) -> str:
        return ", ".join(member.user.email or member.user.username for member in team.members.all())

    @admin.display(description="Invited")
    def invited(self, team: Team) -> str:
        waiting = team.invitations.filter(accepted_by=None) if team.pk else ()
        lines = ((invitation, invitation.link) for invitation in waiting)
        return format_html_join("", "{}: {}<br>", lines) or "Nobody"

    @admin.display(description="Submissions", ordering="count")
    def submitted(self, team: Any) -> int:
        return int(team.count)

    @admin.action(description="Approve")
    def approve(self, request: HttpRequest, chosen: QuerySet[Team]) -> None:
        for team in chosen:
            teams.approve(team, request.user)
        self.message_user(request, "They are approved, and are told so by mail.")

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "people" in form.changed_data:
            for invitation in teams.propose_members(obj, form.cleaned_data["people"], request.user):
                self.message_user(request, f"{invitation} is invited, and joins by accepting.")
