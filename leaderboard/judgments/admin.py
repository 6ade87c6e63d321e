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
from leaderboard.models import Job, JudgmentFile
from leaderboard.tasks.previews import as_rows
from leaderboard.web.fields import FilesField, ListField, shown_in_form
from leaderboard.web.merging import MergingForm
from scoring.readers.bundles import bundled
from scoring.readers.judgment_choices import NO_COLUMN, ROLES, parse_weights

_NO_SUBMISSION = "none"


class FileForm(forms.ModelForm[JudgmentFile]):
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
    """Django renders a template for each option, which takes seconds for many names."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = "".join(
            f'<option value="{key}"{" selected" * (str(key) == str(value))}>'
            f"{escape(str(text))}</option>"
            for key, text in self.choices
        )
        return format_html(
            '<select name="{}"{}>{}</select>', name, flatatt(attrs), SafeString(options)
        )


class CorrectionForm(MergingForm, forms.Form):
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
        self.row, report = row, row.report
        for field in ROLES if report.get("headings") else ():
            found = report.get("columns", {}).get(field)
            self.fields[f"column_{field}"] = forms.ChoiceField(
                label=f"{field.replace('_lang', ' language').capitalize()} column",
                choices=[
                    ("", f"As found: {found or 'none'}"),
                    *((each, each) for each in report["headings"]),
                    (NO_COLUMN, "No column"),
                ],
                # Elsewhere a column may have been chosen by its number.
                initial=found if field in row.columns and found else row.columns.get(field, ""),
                required=False,
            )
        if (report.get("kind", "mqm") == "mqm" and row.holds == row.Holds.HUMAN) or row.weights:
            self.fields["weights"] = ListField(
                label="MQM weights",
                help_text="In place of the defaults, as in critical=10, minor:punctuation=1.",
                initial=[f"{name}={weight:.15g}" for name, weight in row.weights.items()],
            )
        rows = row.task.submissions.values_list("pk", "name", "team__name", "key").order_by("name")
        options = [
            (_NO_SUBMISSION, "No submission"),
            *((pk, f"{name} ({team}, {key})") for pk, name, team, key in rows),
        ]
        self.systems = report.get("systems", [])
        for at, (name, found, count) in enumerate(self.systems):
            label = f"{name} ({count:,} rows)"
            self.fields[f"system_{at}"] = forms.ChoiceField(
                label=label, choices=options, widget=_LongSelect, initial=found or _NO_SUBMISSION
            )

    def clean_name(self) -> Any:
        with shown_in_form():
            importing.require_name(self.row.task, self.row.holds, self.cleaned_data["name"])
        return self.cleaned_data["name"]

    def clean_weights(self) -> dict[str, float]:
        with shown_in_form():
            return parse_weights(self.cleaned_data["weights"])

    def correct(self) -> None:
        row, data = self.row, self.cleaned_data
        row.name, row.first_segment = data["name"], data["first_segment"]
        row.weights = data.get("weights", {})
        row.columns = {
            field: data[f"column_{field}"] for field in ROLES if data.get(f"column_{field}")
        }
        for at, (name, _, _) in enumerate(self.systems):
            if f"system_{at}" in self.changed_data:
                chosen = data[f"system_{at}"]
                row.names[name] = None if chosen == _NO_SUBMISSION else int(chosen)

    def fields_of(self, is_system: bool) -> list[forms.BoundField]:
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
        return ", ".join(name.removeprefix("human:") for name in row.report.get("metrics", ()))

    @admin.display(description="State")
    def state(self, row: JudgmentFile) -> str:
        if row.unsettled:
            return "To be imported again"
        return "Imported" if row.applied else "Not imported yet"

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        form_class = self.get_form(request)
        is_post = request.method == "POST"
        form = (
            form_class(request.POST, request.FILES)
            if is_post
            else form_class(initial=request.GET.dict())
        )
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
            each
            for each in others
            if set(each.applied["metrics"]) & set(row.report.get("metrics", ()))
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
            "settings": form.fields_of(False),
            "systems": form.fields_of(True),
            "overlapping": overlapping,
            "unsettled_others": [each for each in overlapping if each.unsettled],
        }
        return self.page(
            request, "judgments/admin/file.html", f"{row.file_name} for {row.task}", context
        )

    def delete_model(self, request: HttpRequest, obj: JudgmentFile) -> None:
        importing.remove(obj, request.user)
