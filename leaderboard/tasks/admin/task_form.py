"""The task form. It reads the files at once, and says if they do not fit together."""

from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Task
from leaderboard.submissions.checks import Checked, check_systems
from leaderboard.tasks import examining, saving
from leaderboard.tasks.admin.reading_fields import (
    COLUMN_FIELDS,
    PREVIEW_BUTTON,
    ColumnField,
    ColumnsField,
    PreviewWidget,
    show_preview,
)
from leaderboard.tasks.files import set_files
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.previews import refused_preview, tables_in
from leaderboard.web.fields import FilesField, InTimeField, LabelsField, MetricsField, shown_in_form
from leaderboard.web.heavy_files import read_safely
from leaderboard.web.merging import MergingModelForm
from scoring.errors import InputError
from scoring.metrics.presets import PRESETS
from scoring.significance.procedure import TESTS

ROLES = ("source", "references", "documents", "subsets", "resources")
_NOT_NEEDED_FOR_A_PREVIEW = {"campaign", "title", "slug", "in_time"}


class _ByKind(forms.Select):
    """Each option says which kinds of task it fits; the page's script hides the others."""

    def create_option(self, name: str, value: Any, *rest: Any, **options: Any) -> Any:
        option = super().create_option(name, value, *rest, **options)
        if value in TESTS:
            option["attrs"]["data-kinds"] = " ".join(TESTS[value].kinds)
        elif value in PRESETS:
            option["attrs"] |= {
                "data-kind": PRESETS[value].kind,
                "data-metrics": ", ".join(PRESETS[value].metrics),
            }
        return option


class TaskForm(MergingModelForm):
    preset = forms.ChoiceField(
        choices=[("", "None"), *((name, preset.title) for name, preset in PRESETS.items())],
        required=False,
        widget=_ByKind,
        help_text="Fills in the kind and the metrics.",
    )
    metrics = MetricsField(
        help_text="With commas between; the first is the primary one. For example: bleu, chrf, ter,"
        " or"
        " accuracy, f1:label=1. Empty: the usual ones for the kind."
    )
    labels = LabelsField(
        widget=forms.Textarea({"rows": 2}),
        help_text="For classification, one on each line. If given, an output with any other label"
        " is refused.",
    )
    references = FilesField(
        many=True,
        help_text="Hidden from everyone else. Text, WMT XML, SGML, JSON Lines, Kaldi's or sclite's"
        " lines, or a table.",
    )
    source = FilesField(
        help_text="What participants download. Not needed if the reference file holds it; of a"
        " table, then pick the columns to download."
    )
    reading = forms.Field(label="As read", required=False, disabled=True, widget=PreviewWidget)
    id_column = ColumnField()
    reference_columns = ColumnsField(
        help_text="None: by the rules. Several are several references or, for sets of labels, a"
        " 0/1 column each."
    )
    source_column = ColumnField()
    output_column = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput({"list": "output-headings"}),
        help_text="The heading or number of the column that is scored, if outputs have several."
        " Empty: by the rules, under which prediction always works.",
    )
    source_columns = ColumnsField(
        label="Columns to download",
        help_text="Those that participants get, with the ids. None: all of a source file that"
        " holds no gold, and of any other the source column or one called text. Of the references,"
        " only a column that you name as the source.",
    )
    documents = FilesField(help_text="For plain text: the domain and the document id on each line.")
    subsets = FilesField(
        help_text="A table with a row for each segment. Each column, such as fold, gives boards of"
        " its own."
    )
    resources = FilesField(
        many=True,
        label="Further files",
        help_text="Synonyms or a SentencePiece model that an option names.",
    )
    remove = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    systems = FilesField(
        many=True,
        label="Systems to add",
        help_text="Each becomes a submission of a team of its own. A zip, or an XML file with many,"
        " will do.",
    )
    in_time = InTimeField()

    class Meta:
        widgets = {
            "test": _ByKind,
            "description": forms.Textarea({"rows": 4, "class": "vLargeTextField"}),
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.found_systems: list[tuple[str, Checked]] = []
        self._facts: dict[str, Any] | None = None
        self._as_loaded = self._values()
        for role, name in COLUMN_FIELDS.items():
            named = self.instance.columns.get(role, [])
            self.initial[name] = named if role == "reference" else "".join(named)
        removable = []
        for role in ROLES:
            if names := ", ".join(
                each["name"] for each in self.instance.files if each["role"] == role
            ):
                self.fields[role].widget.attrs["data-stored"] = names
                self.fields[role].widget.attrs["data-digests"] = self._digests(role)
                removable += [(role, names)] if role != "references" else []
        if isinstance(remove := self.fields.get("remove"), forms.MultipleChoiceField):
            remove.choices = removable

    def _digests(self, role: str) -> str:
        return " ".join(each["digest"] for each in self.instance.files if each["role"] == role)

    def clean(self) -> Any:
        """Files have no value that `MergingForm` could compare, so their digests stand in."""
        data, is_from_a_page = self.cleaned_data, "initial-title" in self.data
        for role in ROLES if is_from_a_page else ():
            is_replaced = data.get(role) or role in data.get("remove", ())
            if is_replaced and self.data.get(f"opened-{role}", "") != self._digests(role):
                self.add_error(
                    role,
                    "Someone changed this after you opened the page. Nothing was saved; choose your"
                    " file again to replace theirs.",
                )
        if data.get("systems") and self.instance.is_released and not data["in_time"]:
            self.add_error("in_time", InTimeField.NEEDED)
        return super().clean()

    def _values(self) -> dict[str, Any]:
        return {field.name: field.value_from_object(self.instance) for field in Task._meta.fields}

    @property
    def changed_fields(self) -> list[str]:
        """The task's fields that the form changed, also through its files and its preset."""
        return [name for name, value in self._values().items() if value != self._as_loaded[name]]

    def _post_clean(self) -> None:
        """After the instance has the form's values."""
        super()._post_clean()  # type: ignore[misc]
        if self.errors.keys() - _NOT_NEEDED_FOR_A_PREVIEW:
            return
        task, data = self.instance, self.cleaned_data
        try:
            with shown_in_form():
                # An empty list is a value here, where Django would keep the old one.
                task.metrics, task.labels = data["metrics"], data["labels"]
                if set(data["source_columns"]) != set(self._as_loaded["source_columns"]):
                    task.source_columns = data["source_columns"]
                else:
                    task.source_columns = self._as_loaded["source_columns"]
                task.columns = {
                    role: named if isinstance(named, list) else [named]
                    for role, name in COLUMN_FIELDS.items()
                    if (named := data[name])
                }
                saving.fill_in_metrics(task, data["preset"])
                for role in ROLES:
                    if data[role] or role in data.get("remove", ()):
                        set_files(task, role, data[role])
                self._facts = examining.examine(task)
                examining.require_large_parts(task, self._facts)
                loaded = load_version(examining.spec_of(task))
                self.found_systems = [
                    each for file in data["systems"] for each in check_systems(loaded, file)
                ]
        except ValidationError as error:
            self.add_error(None, error)

    def is_valid(self) -> bool:
        """A preview is checked like any save, and then shown instead."""
        return super().is_valid() and PREVIEW_BUTTON not in self.data

    def show_reading(self) -> None:
        """Fill in how the files are read. It is for a form that is about to be shown."""
        preview: dict[str, Any] = {}
        with suppress(InputError):
            preview = self._preview_of_test_set()
            files = self.cleaned_data.get("systems", [])[:3] if self.is_bound else []
            loaded = load_version(examining.spec_of(self.instance))
            outputs = read_safely(files, tables_in, loaded, files, "output")
            preview = preview | {"tables": [*preview["tables"], *outputs]}
        systems = [str(result.reading) for _, result in self.found_systems[:10]]
        problems = self._problems() or preview.get("problems", [])
        shown = {"systems": systems, "problems": problems, "is_unsaved": self.is_bound}
        show_preview(self, preview | shown)

    def _problems(self) -> list[str]:
        """The errors that stop a preview. It opens far below the places where Django shows them."""
        return [
            f"{self[name].label}: {error}" if name in self.fields else str(error)
            for name, errors in self.errors.items()
            if name not in _NOT_NEEDED_FOR_A_PREVIEW
            for error in errors
        ]

    def _preview_of_test_set(self) -> dict[str, Any]:
        task, facts = self.instance, self._facts
        if not self.is_bound and task.pk:
            facts = task.versions.latest("number").facts
        try:
            facts = facts if facts and "reading" in facts else examining.examine(task)
        except InputError as refusal:
            # The form for a new task has no files yet, and that is no fault.
            problems = [str(refusal)] if task.pk else []
            return examining.read_task_files(task, refused_preview) | {"problems": problems}
        return {**facts["reading"], "warnings": facts["warnings"]}
