"""The part of the task form that shows how the files are read, and lists their columns."""

from typing import Any

from django import forms

from leaderboard.tasks.previews import as_rows
from scoring.readers.options import NO_COLUMN

PREVIEW_BUTTON = "_preview"
COLUMN_FIELDS = {
    "id": "id_column",
    "reference": "reference_columns",
    "source": "source_column",
    "output": "output_column",
}


class ColumnField(forms.ChoiceField):
    """A choice of a table's column. Any value passes here, since reading the files checks it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def valid_value(self, value: str) -> bool:
        return True


class ColumnsField(ColumnField, forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class PreviewWidget(forms.Widget):
    """Shows how the files are read, and the button that previews them. It takes no input."""

    template_name = "tasks/admin/reading.html"
    preview: dict[str, Any] = {}

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        tables = self.preview.get("tables", [])
        return {
            **self.preview,
            "id": attrs["id"],
            "button": PREVIEW_BUTTON,
            "tables": [table | as_rows(table["columns"]) for table in tables],
            "items": as_rows(self.preview.get("items", [])),
            "output_headings": _headings(tables, "output"),
        }


def _headings(tables: list[dict[str, Any]], *roles: str) -> list[str]:
    """List the headings of the tables that have these roles, each once."""
    headings = []
    for table in tables:
        if table["role"] in roles:
            headings += [heading for heading, _ in table["columns"]]
    return list(dict.fromkeys(headings))


def show_preview(form: forms.BaseForm, preview: dict[str, Any]) -> None:
    """Fill the form's preview and its lists of columns."""
    tables = preview.get("tables", [])
    gold = _headings(tables, "reference")
    gold_or_source = _headings(tables, "reference", "source")
    widget = form.fields["reading"].widget
    assert isinstance(widget, PreviewWidget)
    widget.preview = preview
    by_rule = {"": "By the rules"}
    _offer(form, "id_column", gold, special=by_rule | {NO_COLUMN: "None: the order counts"})
    _offer(form, "reference_columns", gold, special={})
    _offer(form, "source_column", gold_or_source, special=by_rule)
    _offer(form, "source_columns", preview.get("can_be_offered", gold_or_source), special={})


def _offer(form: forms.BaseForm, name: str, headings: list[str], special: dict[str, str]) -> None:
    """Set a field's choices: the `special` ones, then the headings.

    What is chosen stays on the list even if no file has it, so that it can be taken back.
    """
    field = form.fields[name]
    assert isinstance(field, ColumnField)
    value = form[name].value() or []
    chosen = value if isinstance(value, list) else [value]
    choices = dict(special)
    for heading in headings + chosen:
        choices.setdefault(heading, heading)
    field.choices = list(choices.items())
