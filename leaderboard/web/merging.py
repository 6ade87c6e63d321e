"""Forms that apply only what their user changed, however long they were left open."""

from functools import cached_property
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.text import Truncator


class MergingForm(forms.BaseForm):
    """Merges its user's changes with those that others saved since the page was opened.

    Each field carries the value that it was opened with, in a hidden input. A field that the user
    left alone takes the value stored now. One that both the user and someone else changed is an
    error, which shows the other value; saving again then replaces it.
    """

    _conflicts: list[forms.BoundField] | None = None

    @property
    def edits_a_row(self) -> bool:
        return True

    def __getitem__(self, name: str) -> forms.BoundField:
        field = super().__getitem__(name)
        if self.edits_a_row and not field.is_hidden:
            is_fixed = field.field.disabled or isinstance(field.field, forms.FileField)
            field.field.show_hidden_initial = not is_fixed
        return field

    def full_clean(self) -> None:
        conflicts = self._merge()
        super().full_clean()
        for field in conflicts:
            theirs = Truncator(", ".join(_stored(field))).chars(300)
            self.add_error(
                field.name,
                f"Someone changed this to “{theirs}” after you opened the page. Nothing was saved;"
                " save again to replace it with yours.",
            )

    @cached_property
    def changed_data(self) -> list[str]:
        """The fields that differ from what is stored now."""
        if not self.edits_a_row:
            return super().changed_data
        self._merge()
        return [field.name for field in self if self._differs_from_stored(field)]

    def _differs_from_stored(self, field: forms.BoundField) -> bool:
        if field.field.show_hidden_initial:
            return _differ(field, _stored(field), self._sent.getlist(field.html_name))
        return field.field.has_changed(field.initial, field.data)

    @property
    def _sent(self) -> QueryDict:
        return cast(QueryDict, self.data)

    def _merge(self) -> list[forms.BoundField]:
        """Bring the sent data up to date, once. Returns the fields in conflict."""
        if self._conflicts is not None:
            return self._conflicts
        conflicts = self._conflicts = []
        fields = [field for field in self if field.field.show_hidden_initial]
        # A request that no page made has no opening values to go by.
        if not any(field.html_initial_name in self.data for field in fields):
            return conflicts
        self.data = data = self._sent.copy()
        for field in fields:
            opened = data.getlist(field.html_initial_name)
            ours = data.getlist(field.html_name)
            stored = _stored(field)
            if not _differ(field, opened, ours):
                data.setlist(field.html_name, stored)
            elif _differ(field, opened, stored) and _differ(field, ours, stored):
                conflicts.append(field)
            data.setlist(field.html_initial_name, stored)
        return conflicts


class MergingModelForm(MergingForm, forms.ModelForm[Any]):
    @cached_property
    def edits_a_row(self) -> bool:
        return not self.instance._state.adding


def _stored(field: forms.BoundField) -> list[str]:
    """Return the value stored now, as a browser would send it."""
    value = field.field.prepare_value(field.initial)
    if isinstance(field.field, forms.BooleanField):
        return [str(bool(value))]
    shown: Any = field.field.widget.format_value(value)
    return shown if isinstance(shown, list) else [shown or ""]


def _differ(field: forms.BoundField, first: list[str], second: list[str]) -> bool:
    return _meaning(field.field, first) != _meaning(field.field, second)


def _meaning(field: forms.Field, sent: list[str]) -> object:
    """Parse a sent value for comparing, since browsers rewrite line ends, times and ticks."""
    if isinstance(field, forms.ChoiceField):
        return set(filter(None, sent))
    text = sent[-1].replace("\r\n", "\n") if sent else ""
    try:
        return field.to_python(text)
    except ValidationError:
        return text
