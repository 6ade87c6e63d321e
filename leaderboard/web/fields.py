"""Form fields that several admins use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils import timezone

from leaderboard.errors import UnavailableError
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.web.kept_files import KeepingFileInput, KeepingFilesInput
from leaderboard.web.responses import uploaded
from scoring.errors import InputError
from scoring.metrics.registry import split_metrics
from scoring.metrics.specs import join_labels, split_labels
from scoring.readers.files import File


@contextmanager
def shown_in_form() -> Iterator[None]:
    try:
        yield
    except (InputError, UnavailableError) as error:
        raise forms.ValidationError(str(error)) from None


class ListField(forms.CharField):
    """Items with commas or line ends between them."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("widget", forms.TextInput({"class": "vLargeTextField"}))
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return ("\n" if isinstance(self.widget, forms.Textarea) else ", ").join(map(str, value))

    def items(self, value: Any) -> list[str]:
        text = self.to_python(value) or ""
        return [item.strip() for item in text.split("\n" if "\n" in text else ",") if item.strip()]

    def clean(self, value: Any) -> Any:
        super().clean(value)
        return self.items(value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(map(str, initial or ())) != self.items(data)


class MetricsField(ListField):
    def items(self, value: Any) -> list[str]:
        return split_metrics(self.to_python(value) or "")


class LabelsField(ListField):
    """One on each line, as it is. On a single line, commas separate them."""

    def prepare_value(self, value: Any) -> Any:
        is_alone = isinstance(value, list) and len(value) == 1
        return join_labels(value) if is_alone else super().prepare_value(value)

    def items(self, value: Any) -> list[str]:
        text = self.to_python(value) or ""
        return super().items(text) if "\n" in text else split_labels(text)


class FilesField(forms.FileField):
    """Gives a list of `File`, even where only one may be chosen."""

    def __init__(self, many: bool = False, **options: Any) -> None:
        options.setdefault("required", False)
        super().__init__(widget=KeepingFilesInput if many else KeepingFileInput, **options)

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)

    def clean(self, data: Any, initial: Any = None) -> list[File]:
        given = data if isinstance(data, list) and data else [data or None]
        return [uploaded(file) for each in given if (file := super(FilesField, self).clean(each))]


class InTimeField(forms.BooleanField):
    """An organizer's word that what they add came before the task's release."""

    NEEDED = "Nothing received after a release can be on the official board."

    def __init__(self) -> None:
        super().__init__(
            label="Received before the release",
            required=False,
            help_text="Needed to add an entry once the task's references or outputs are out.",
        )


class DeadlineField(forms.DateTimeField):
    """Typed and shown in Anywhere on Earth, as calls for participation give it."""

    def __init__(self, **options: Any) -> None:
        options["label"] = f"{options['label']} (AoE)"
        options["widget"] = forms.DateTimeInput(
            {"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S"
        )
        super().__init__(**options)

    def prepare_value(self, value: Any) -> Any:
        with timezone.override(ANYWHERE_ON_EARTH):
            return super().prepare_value(value)

    def to_python(self, value: Any) -> Any:
        with timezone.override(ANYWHERE_ON_EARTH):
            return super().to_python(value)
