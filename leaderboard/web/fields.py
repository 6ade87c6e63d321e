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
    """Turn a refusal or an outage into an error of the form."""
    try:
        yield
    except (InputError, UnavailableError) as error:
        raise forms.ValidationError(str(error)) from None


class ListField(forms.CharField):
    """A list, typed with commas or line ends between its items."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("widget", forms.TextInput({"class": "vLargeTextField"}))
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        separator = "\n" if isinstance(self.widget, forms.Textarea) else ", "
        return separator.join(map(str, value))

    def items(self, value: Any) -> list[str]:
        text = self.to_python(value) or ""
        separator = "\n" if "\n" in text else ","
        return [item.strip() for item in text.split(separator) if item.strip()]

    def clean(self, value: Any) -> Any:
        super().clean(value)
        return self.items(value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(map(str, initial or ())) != self.items(data)


class MetricsField(ListField):
    """A list of metrics, each with its options."""

    def items(self, value: Any) -> list[str]:
        return split_metrics(self.to_python(value) or "")


class LabelsField(ListField):
    """A list of labels: one on each line, as it is, or all on one line with commas between."""

    def prepare_value(self, value: Any) -> Any:
        is_alone = isinstance(value, list) and len(value) == 1
        return join_labels(value) if is_alone else super().prepare_value(value)

    def items(self, value: Any) -> list[str]:
        text = self.to_python(value) or ""
        return super().items(text) if "\n" in text else split_labels(text)


class FilesField(forms.FileField):
    """An upload that cleans to a list of `File`, even where only one may be chosen."""

    def __init__(self, many: bool = False, **options: Any) -> None:
        options.setdefault("required", False)
        super().__init__(widget=KeepingFilesInput if many else KeepingFileInput, **options)

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)

    def clean(self, data: Any, initial: Any = None) -> list[File]:
        # With no file, Django still checks once, for whether one is required.
        chosen = data if isinstance(data, list) and data else [data or None]
        files = []
        for each in chosen:
            if file := super().clean(each):
                files.append(uploaded(file))
        return files


class InTimeField(forms.BooleanField):
    """A box by which an organizer says that what they add came before the task's release."""

    NEEDED = "Nothing received after a release can be on the official board."

    def __init__(self) -> None:
        super().__init__(
            label="Received before the release",
            required=False,
            help_text="Needed to add an entry once the task's references or outputs are out.",
        )


class DeadlineField(forms.DateTimeField):
    """A time typed and shown in Anywhere on Earth, as calls for participation give it."""

    def __init__(self, **options: Any) -> None:
        options["label"] = f"{options['label']} (AoE)"
        options["widget"] = forms.DateTimeInput(
            attrs={"type": "datetime-local", "step": 1}, format="%Y-%m-%dT%H:%M:%S"
        )
        super().__init__(**options)

    def prepare_value(self, value: Any) -> Any:
        with timezone.override(ANYWHERE_ON_EARTH):
            return super().prepare_value(value)

    def to_python(self, value: Any) -> Any:
        with timezone.override(ANYWHERE_ON_EARTH):
            return super().to_python(value)
