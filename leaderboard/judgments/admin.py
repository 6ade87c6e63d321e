"""Importing judgments: choose a file, look at the preview, correct it, import."""

from html import escape
from typing import Any

from django import forms
from django.contrib import admin
from django.forms.utils import flatatt
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.safestring import SafeString

from leaderboard.campaigns.scoped_admin import OwnChoices, ScopedAdmin
from leaderboard.judgments import importing
from leaderboard.judgments.scored_texts import scorable_outputs
from leaderboard.models import Job, JudgmentFile
from leaderboard.policy.finding import as_organizer
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.tasks.previews import as_rows
from leaderboard.web.fields import FilesField, ListField, shown_in_form
from leaderboard.web.merging import MergingForm
from scoring.readers.bundles import bundled
from scoring.readers.judgment_choices import NO_COLUMN, ROLES, parse_weights

_NO_SUBMISSION = "none"


class FileForm(forms.ModelForm[JudgmentFile]):
    """Takes a new file. Once it is valid, `staged` is the stored one."""

    file = FilesField(
        many=True,
        required=True,
        help_text="A table (CSV, TSV or xlsx), Appraise's export, MQM's TSV, or scores from WMT,"
        " comet-score or mt-metrics-eval. Those of comet-score and WMT25 may be in several files."
        " You see a preview first.",
    )

    class Meta:
        model = JudgmentFile
        fields = ("task", "holds", "name")

    def clean(self) -> Any:
        data = self.cleaned_data
        if not self.errors:
            with shown_in_form():
                self.staged = importing.stage(
                    data["task"], bundled(data["file"]), data["holds"], data["name"]
                )
        return data


class _LongSelect(forms.Select):
    """A select that writes its options itself.

    Django renders a template for each option, which takes seconds for many names.
    """

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = "".join(
            f'<option value="{key}"{" selected" if str(key) == str(value) else ""}>'
            f"{escape(str(text))}</option>"
            for key, text in self.choices
        )
        return format_html(
            '<select name="{}"{}>{}</select>', name, flatatt(attrs), SafeString(options)
        )


class CorrectionForm(MergingForm, forms.Form):
    """Corrects how a file is read and matched. Its fields follow the file's report."""

    name = JudgmentFile._meta.get_field("name").formfield()
    first_segment = forms.TypedChoiceField(
        label="Segment numbers start at",
        choices=[("", "As found"), ("0", "0"), ("1", "1")],
        coerce=int,
        empty_value=None,
        required=False,
    )

    def __init__(self, row: JudgmentFile, data: Any) -> None:
        super().__init__(data, initial={"name": row.name, "first_segment": row.first_segment})
        self.row = row
        self.systems = row.report.get("systems", [])
        if row.report.get("headings"):
            for role in ROLES:
                self.fields[f"column_{role}"] = self._column_field(role)
        may_be_mqm = row.report.get("kind", "mqm") == "mqm" and row.holds == row.Holds.HUMAN
        if may_be_mqm or row.weights:
            self.fields["weights"] = ListField(
                label="MQM weights",
                help_text="In place of the defaults, as in critical=10, minor:punctuation=1.",
                initial=[f"{name}={weight:.15g}" for name, weight in row.weights.items()],
            )
        self._add_system_fields()

    def _column_field(self, role: str) -> forms.ChoiceField:
        report = self.row.report
        detected = report.get("columns", {}).get(role)
        initial = self.row.columns.get(role, "")
        if role in self.row.columns and detected:
            # Elsewhere a column may have been chosen by its number.
            initial = detected
        return forms.ChoiceField(
            label=f"{role.replace('_lang', ' language').capitalize()} column",
            choices=[
                ("", f"As found: {detected or 'none'}"),
                *((heading, heading) for heading in report["headings"]),
                (NO_COLUMN, "No column"),
            ],
            initial=initial,
            required=False,
        )

    def _add_system_fields(self) -> None:
        submissions = self.row.task.submissions.order_by("name")
        rows = submissions.values_list("pk", "name", "team__name", "key")
        options = [
            (_NO_SUBMISSION, "No submission"),
            *((pk, f"{name} ({team}, {key})") for pk, name, team, key in rows),
        ]
        for at, (name, submission_id, count) in enumerate(self.systems):
            self.fields[f"system_{at}"] = forms.ChoiceField(
                label=f"{name} ({count:,} rows)",
                choices=options,
                widget=_LongSelect,
                initial=submission_id or _NO_SUBMISSION,
            )

    def clean_name(self) -> Any:
        with shown_in_form():
            importing.require_name(self.row.task, self.row.holds, self.cleaned_data["name"])
        return self.cleaned_data["name"]

    def clean_weights(self) -> dict[str, float]:
        with shown_in_form():
            return parse_weights(self.cleaned_data["weights"])

    def correct(self) -> None:
        """Put the corrections into the row, without saving it."""
        row = self.row
        data = self.cleaned_data
        row.name = data["name"]
        row.first_segment = data["first_segment"]
        row.weights = data.get("weights", {})
        row.columns = {role: data[f"column_{role}"] for role in ROLES if data.get(f"column_{role}")}
        for at, (name, _, _) in enumerate(self.systems):
            if f"system_{at}" in self.changed_data:
                chosen = data[f"system_{at}"]
                row.names[name] = None if chosen == _NO_SUBMISSION else int(chosen)

    def fields_of(self, is_system: bool) -> list[forms.BoundField]:
        """Either the fields that match a name to a submission, or all the others."""
        return [field for field in self if field.name.startswith("system_") == is_system]


class JudgmentAdmin(ScopedAdmin):
    form = FileForm
    fields = ("task", "file", "holds", "name")
    list_display = ("file_name", "task", "contents", "state", "created")
    list_filter = (("task__campaign", OwnChoices), ("task", OwnChoices))
    list_select_related = ("task",)
    actions = None

    @admin.display(description="Holds")
    def contents(self, row: JudgmentFile) -> str:
        return ", ".join(name.removeprefix(HUMAN_PREFIX) for name in row.report.get("metrics", ()))

    @admin.display(description="State")
    def state(self, row: JudgmentFile) -> str:
        if row.is_posted:
            return "Posted through the API"
        if row.unsettled:
            return "To be imported again"
        return "Imported" if row.applied else "Not imported yet"

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        form_class = self.get_form(request)
        if request.method == "POST":
            form = form_class(request.POST, request.FILES)
        else:
            form = form_class(initial=request.GET.dict())
        if not form.is_valid():
            return self.page(
                request,
                "judgments/admin/add.html",
                "Add judgments or an outside metric",
                {"form": form},
            )
        if form.staged.applied:
            self.message_user(request, "This file is imported already. Nothing was counted twice.")
        else:
            importing.preview(form.staged)
        return redirect("admin:leaderboard_judgmentfile_change", form.staged.pk)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        if row.is_posted:
            return self._posted_view(request, row)
        form = CorrectionForm(row, request.POST or None)
        if form.is_valid():
            form.correct()
            if "import" in request.POST:
                importing.apply(row, request.user, replace="replace" in request.POST)
            else:
                importing.preview(row)
            return redirect(request.path)
        others = row.task.judgment_files.exclude(applied={}).exclude(pk=row.pk)
        overlapping = [
            other
            for other in others
            if set(other.applied["metrics"]) & set(row.report.get("metrics", ()))
        ]
        context = {
            "row": row,
            "first_rows": as_rows(row.report.get("first_rows", [])),
            "report": row.report,
            "job": row.job,
            "is_pending": row.job and row.job.status in Job.UNFINISHED,
            "is_imported": row.applied
            and row.job
            and row.job.kind == Job.Kind.JUDGMENTS
            and row.job.status == Job.Status.DONE,
            "form": form,
            "settings": form.fields_of(is_system=False),
            "systems": form.fields_of(is_system=True),
            "overlapping": overlapping,
            "unsettled_others": [other for other in overlapping if other.unsettled],
        }
        return self.page(
            request, "judgments/admin/file.html", f"{row.file_name} for {row.task}", context
        )

    def _posted_view(self, request: HttpRequest, row: JudgmentFile) -> HttpResponse:
        version = as_organizer(row.task).version
        context = {
            "row": row,
            "outputs": scorable_outputs({version: None}).count(),
            "lacking": scorable_outputs({version: row}).count(),
        }
        return self.page(request, "judgments/admin/posted.html", f"{row} for {row.task}", context)

    def delete_model(self, request: HttpRequest, obj: JudgmentFile) -> None:
        importing.remove(obj, request.user)
