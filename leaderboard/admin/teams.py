from typing import Any

from django import forms
from django.contrib import admin
from django.db import models as db
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from leaderboard.admin.fields import AccountsField, DeadlineField
from leaderboard.admin.scoping import OwnChoices, Permitted, ScopedAdmin
from leaderboard.models import Allowance, Member, Phase, Team
from leaderboard.services import teams


class AllowanceInline(Permitted, admin.StackedInline[Any, Any]):
    model = Allowance
    extra = 0
    formfield_overrides = {db.DateTimeField: {"form_class": DeadlineField}}

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        formset = super().get_formset(request, obj, **options)
        phases = obj.campaign.phases.all() if obj else Phase.objects.none()
        formset.form.base_fields["phase"] = forms.ModelChoiceField(phases)
        return formset


class TeamForm(forms.ModelForm[Team]):
    people = AccountsField(label="Members", help_text="Usernames or verified addresses.")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            self.initial["people"] = [
                each.user for each in self.instance.members.select_related("user")
            ]

    def clean(self) -> Any:
        data = self.cleaned_data
        elsewhere = Member.objects.filter(
            campaign=data.get("campaign"), user__in=data.get("people", ())
        )
        if taken := elsewhere.exclude(team=self.instance.pk).first():
            self.add_error(
                "people", f"{taken.user} is in the team {taken.team}. Remove them there first."
            )
        return super().clean()


class TeamAdmin(ScopedAdmin):
    form = TeamForm
    fields = ("campaign", "name", "affiliation", "approved", "people")
    list_display = ("name", "campaign", "affiliation", "contacts", "submitted", "approved")
    list_filter = (("campaign", OwnChoices), "approved")
    list_select_related = ("campaign",)
    search_fields = ("name", "affiliation", "alias")
    actions = ["approve"]
    inlines = [AllowanceInline]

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
        return ", ".join(each.user.email or each.user.username for each in team.members.all())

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
        teams.set_members(obj, form.cleaned_data["people"])
