"""Submissions in the admin: add one for a team, describe it, or take it off the board."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest

from leaderboard import storage
from leaderboard.campaigns.scoped_admin import OwnChoices, ScopedAdmin
from leaderboard.models import Campaign, Job, Submission, Task, TaskVersion
from leaderboard.models.revisions import lock_and_invalidate
from leaderboard.policy.finding import acting_as, as_organizer, each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Role
from leaderboard.submissions import accepting, editing
from leaderboard.submissions.checks import check_file
from leaderboard.submissions.entries import team_entries
from leaderboard.tasks.unsettled import load_settled
from leaderboard.web.fields import FilesField, InTimeField, shown_in_form
from leaderboard.web.progress import Step
from leaderboard.web.reading_first import FileReadingForm, ReadsFilesFirst
from scoring.readers.files import File


class SubmissionForm(FileReadingForm):
    file = FilesField(help_text="Checked like any upload, but no deadline or quota applies.")
    in_time = InTimeField()

    def clean(self) -> Any:
        data = self.cleaned_data
        task = data.get("task")
        for name in ("team", "phase"):
            if task and data.get(name) and data[name].campaign_id != task.campaign_id:
                self.add_error(name, "It belongs to another campaign than the task.")
        if task and not self.instance.pk and "file" in data:
            if not data["file"]:
                raise forms.ValidationError({"file": "Choose the output."})
            if task.is_released and not (data["in_time"] or data["baseline"]):
                self._mark_as_after_release(task)
            self._check_output(task, data["file"][0])
        return super().clean()

    def _mark_as_after_release(self, task: Task) -> None:
        """Note that it came late, which only a phase that outlasts the release allows."""
        access = as_organizer(task)
        phase = self.cleaned_data.get("phase") or access.main_phase
        self.cleaned_data["phase"] = phase
        self.instance.after_release = True
        if access.has_ended_by_release(phase):
            self.add_error("in_time", InTimeField.NEEDED)

    def _check_output(self, task: Task, file: File) -> None:
        with shown_in_form():
            self.progress(Step("Reading the test set"))
            loaded = load_settled(as_organizer(task).version)
            self.progress(Step("Checking the output", name=file.name))
            self.checked = check_file(loaded, file, readings=self.readings)


class SubmissionAdmin(ReadsFilesFirst, ScopedAdmin):
    form = SubmissionForm
    list_display = (
        "name",
        "team",
        "task",
        "received",
        "status",
        "primary",
        "system_type",
        "standing",
    )
    list_filter = (
        ("task__campaign", OwnChoices),
        ("task", OwnChoices),
        ("phase", OwnChoices),
        "primary",
        "constrained",
        "system_type",
        "baseline",
        "withdrawn",
    )
    list_select_related = ("team", "task")
    search_fields = ("name", "team__name", "key")
    fixed_fields = ("task", "team")
    readonly_fields = ("key", "received", "uploader", "file_name", "warnings_and_answers")
    actions = None

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        facts = list(self.readonly_fields) if obj else ["file", "in_time"]
        described = ["name", "description", "system_type", "constrained", "primary", "baseline"]
        fieldsets = [
            (None, {"fields": ["task", "team", "phase", *facts]}),
            ("The system", {"fields": described}),
        ]
        if obj:
            fieldsets.append(("Off the board", {"fields": ["withdrawn", "disqualified"]}))
        return fieldsets

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Forbid deleting. Withdrawing or disqualifying leaves a record instead."""
        return False

    def get_queryset(self, request: HttpRequest) -> Any:
        jobs = Job.objects.filter(
            submission=OuterRef("pk"), version__state=TaskVersion.State.PUBLISHED
        )
        return (
            super().get_queryset(request).annotate(job_status=Subquery(jobs.values("status")[:1]))
        )

    def view_on_site(self, obj: Submission) -> str:
        return obj.get_absolute_url()

    @admin.display(description="Status")
    def status(self, submission: Any) -> str:
        return "scored" if submission.job_status == Job.Status.DONE else str(submission.job_status)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Work out once, for the whole page, which rows are on their boards."""
        changelist = super().get_changelist_instance(request)
        rows = changelist.result_list
        campaigns = Campaign.objects.filter(pk__in={row.task.campaign_id for row in rows})
        tasks: list[TaskAccess] = []
        for campaign in campaigns:
            tasks += each_task(acting_as(Role.ORGANIZER, campaign))
        of_their_teams = Submission.objects.filter(team__in={row.team_id for row in rows}).scored()
        standing = set(of_their_teams.standing().values_list("pk", flat=True))
        entries = team_entries(tasks, of_their_teams)
        for row in rows:
            row.is_standing = row.pk in standing
            row.is_entry = row.pk in entries or (row.baseline and row.is_standing)
        return changelist

    @admin.display(description="On the board")
    def standing(self, submission: Any) -> str:
        if submission.is_standing:
            return "yes" if submission.is_entry else "no: contrastive"
        if submission.disqualified:
            return "no: disqualified"
        if submission.withdrawn:
            return "no: withdrawn"
        if submission.job_status == Job.Status.DONE:
            return "no: after the release"
        return "no: not scored"

    @admin.display(description="Warnings and answers")
    def warnings_and_answers(self, submission: Submission) -> str:
        answers = (f"{slug}: {answer}" for slug, answer in submission.answers.items())
        return "\n".join([*submission.warnings, *answers]) or "None"

    def save_model(self, request: HttpRequest, obj: Submission, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
            editing.follow_organizer_edit(obj, form.changed_data)
        else:
            lock_and_invalidate(obj.task.campaign_id)
            digest = storage.store(form.checked.file.data)
            accepting.add_for_team(obj, form.checked, digest, as_organizer(obj.task))
            for warning in form.checked.order_warnings:
                self.message_user(request, warning, "warning")
