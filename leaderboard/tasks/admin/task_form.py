"""The task form. It reads the files at once, and says if they do not fit together."""

from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Task
from leaderboard.submissions.checks import Checked, check_all_systems
from leaderboard.tasks import examining, saving
from leaderboard.tasks.admin.model_field import ModelsField, ticks_for, with_ticks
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
from leaderboard.web.reading_first import FileReadingForm
from scoring.errors import InputError
from scoring.metrics.presets import NO_METRIC, PRESETS
from scoring.significance.procedure import TESTS

ROLES = ("source", "references", "documents", "subsets", "resources")
_NOT_NEEDED_FOR_A_PREVIEW = {"campaign", "title", "slug", "in_time"}
_SYSTEMS_DESCRIBED = 10
_SYSTEM_TABLES_SHOWN = 3


class _SelectByKind(forms.Select):
    """A list whose options say which kinds of task they fit, so a script can hide the others."""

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


class TaskForm(FileReadingForm):
    preset = forms.ChoiceField(
        choices=[("", "None"), *((name, preset.title) for name, preset in PRESETS.items())],
        required=False,
        widget=_SelectByKind,
        help_text="Fills in the kind and the metrics.",
    )
    metrics = MetricsField(
        help_text="With commas between; the first is the primary one. For example: bleu, chrf, ter,"
        " or accuracy, f1:label=1. Empty: the usual ones for the kind, if there are references."
        " Write none to only collect outputs."
    )
    models = ModelsField()
    labels = LabelsField(
        widget=forms.Textarea({"rows": 2}),
        help_text="For classification, one on each line. If given, an output with any other label"
        " is refused.",
    )
    references = FilesField(
        many=True,
        help_text="Hidden from everyone else. Text, WMT XML, SGML, JSON Lines, Kaldi's or sclite's"
        " lines, or a table. A translation task may have a source alone.",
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
            "test": _SelectByKind,
            "description": forms.Textarea({"rows": 4, "class": "vLargeTextField"}),
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.checked_systems: list[tuple[str, Checked]] = []
        self._facts: dict[str, Any] | None = None
        self._as_loaded = self._values()
        for role, name in COLUMN_FIELDS.items():
            named = self.instance.columns.get(role, [])
            self.initial[name] = named if role == "reference" else "".join(named)
        if not self.instance.metrics and self._stored_files("references"):
            self.initial["metrics"] = [NO_METRIC]
        self.initial["models"] = ticks_for(self.instance.metrics)
        self._show_stored_files()

    def _show_stored_files(self) -> None:
        """Name the stored files beside their inputs, and offer to remove them."""
        removable = []
        for role in ROLES:
            names = ", ".join(each["name"] for each in self._stored_files(role))
            if not names:
                continue
            self.fields[role].widget.attrs["data-stored"] = names
            self.fields[role].widget.attrs["data-digests"] = self._digests(role)
            removable.append((role, names))
        remove = self.fields.get("remove")
        if isinstance(remove, forms.MultipleChoiceField):
            remove.choices = removable

    def _stored_files(self, role: str) -> list[dict[str, str]]:
        return [each for each in self.instance.files if each["role"] == role]

    def _digests(self, role: str) -> str:
        return " ".join(each["digest"] for each in self._stored_files(role))

    def _is_replaced(self, role: str) -> bool:
        return bool(self.cleaned_data.get(role)) or role in self.cleaned_data.get("remove", ())

    @property
    def _is_from_a_page(self) -> bool:
        return "initial-title" in self.data

    def clean(self) -> Any:
        data = self.cleaned_data
        if self._is_from_a_page:
            self._refuse_conflicting_files()
        if data.get("systems") and self.instance.is_released and not data["in_time"]:
            self.add_error("in_time", InTimeField.NEEDED)
        return super().clean()

    def _refuse_conflicting_files(self) -> None:
        """Refuse to replace a file that someone else changed since the page was opened.

        Files have no value that `MergingForm` could compare, so their digests stand in.
        """
        for role in ROLES:
            opened_with = self.data.get(f"opened-{role}", "")
            if self._is_replaced(role) and opened_with != self._digests(role):
                self.add_error(
                    role,
                    "Someone changed this after you opened the page. Nothing was saved; choose your"
                    " file again to replace theirs.",
                )

    def _values(self) -> dict[str, Any]:
        return {field.name: field.value_from_object(self.instance) for field in Task._meta.fields}

    @property
    def changed_fields(self) -> list[str]:
        """The task's fields that the form changed, also through its files and its preset."""
        return [name for name, value in self._values().items() if value != self._as_loaded[name]]

    def _post_clean(self) -> None:
        """Apply the fields that are not the model's own, and read the files.

        Django copies the other values to the instance in this step, so `clean` is too early.
        """
        super()._post_clean()  # type: ignore[misc]
        if self.errors.keys() - _NOT_NEEDED_FOR_A_PREVIEW:
            return
        try:
            with shown_in_form():
                self._apply_settings()
                are_usual = saving.fill_in_metrics(self.instance, self.cleaned_data["preset"])
                self._apply_ticks()
                self._apply_files()
                self._read_files(are_usual)
        except ValidationError as error:
            self.add_error(None, error)

    def _apply_settings(self) -> None:
        task = self.instance
        data = self.cleaned_data
        # An empty list is a value here, where Django would keep the old one.
        task.metrics = data["metrics"]
        task.labels = data["labels"]
        # The same columns in another order are no change, and so make no new version.
        stored_columns = self._as_loaded["source_columns"]
        is_unchanged = set(data["source_columns"]) == set(stored_columns)
        task.source_columns = stored_columns if is_unchanged else data["source_columns"]
        task.columns = {}
        for role, name in COLUMN_FIELDS.items():
            if chosen := data[name]:
                task.columns[role] = chosen if isinstance(chosen, list) else [chosen]

    def _apply_ticks(self) -> None:
        # A request that no page made unticks nothing by leaving the field out.
        before = self.initial["models"] if self._is_from_a_page else []
        after = self.cleaned_data["models"]
        self.instance.metrics = with_ticks(self.instance.metrics, before, after)

    def _apply_files(self) -> None:
        for role in ROLES:
            if self._is_replaced(role):
                set_files(self.instance, role, self.cleaned_data[role])

    def _read_files(self, are_usual: bool) -> None:
        task = self.instance
        self._facts = saving.settle_metrics_and_examine(
            task, are_usual, progress=self.progress, readings=self.readings
        )
        examining.require_large_parts(task, self._facts)
        self.checked_systems = check_all_systems(
            load_version(examining.spec_of(task)),
            self.cleaned_data["systems"],
            progress=self.progress,
            readings=self.readings,
        )

    def is_valid(self) -> bool:
        """Say no to a preview, after checking it like a save, so that Django shows the form."""
        return super().is_valid() and PREVIEW_BUTTON not in self.data

    def prepare_to_be_shown(self) -> None:
        """Fill in the preview of how the files are read."""
        preview: dict[str, Any] = {}
        with suppress(InputError):
            preview = self._preview_of_test_set()
            outputs = self._tables_of_systems()
            preview = preview | {"tables": [*preview["tables"], *outputs]}
        systems = [str(result.reading) for _, result in self.checked_systems[:_SYSTEMS_DESCRIBED]]
        problems = self._problems() or preview.get("problems", [])
        shown = {"systems": systems, "problems": problems, "is_unsaved": self.is_bound}
        show_preview(self, preview | shown)

    def _tables_of_systems(self) -> list[dict[str, Any]]:
        chosen = self.cleaned_data.get("systems", []) if self.is_bound else []
        files = chosen[:_SYSTEM_TABLES_SHOWN]
        loaded = load_version(examining.spec_of(self.instance))
        return read_safely(files, tables_in, loaded, files, "output", readings=self.readings)

    def _problems(self) -> list[str]:
        """List the errors that stop a preview, which opens far below where Django shows them."""
        return [
            f"{self[name].label}: {error}" if name in self.fields else str(error)
            for name, errors in self.errors.items()
            if name not in _NOT_NEEDED_FOR_A_PREVIEW
            for error in errors
        ]

    def _preview_of_test_set(self) -> dict[str, Any]:
        task = self.instance
        facts = self._facts
        if not self.is_bound and task.pk:
            facts = task.versions.latest("number").facts
        try:
            if not facts or "reading" not in facts:
                facts = examining.examine(task, readings=self.readings)
        except InputError as refusal:
            # The form for a new task has no files yet, and that is no fault.
            problems = [str(refusal)] if task.pk else []
            tables = examining.read_task_files(task, refused_preview, readings=self.readings)
            return tables | {"problems": problems}
        return {**facts["reading"], "warnings": facts["warnings"]}
