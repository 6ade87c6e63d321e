"""Rows that are edited on their parent's page, such as a campaign's phases."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import DateTimeField, TextField

from leaderboard.campaigns.scoped_admin import Permitted
from leaderboard.errors import ConflictError
from leaderboard.web.fields import DeadlineField
from leaderboard.web.merging import MergingModelForm


class ExistingRows(forms.BaseInlineFormSet[Any, Any, Any]):
    """Reports a row that is gone, which Django would take for a new and invalid one."""

    def _existing_object(self, pk: Any) -> Any:
        row = super()._existing_object(pk)  # type: ignore[misc]
        if row is None:
            raise ConflictError(
                "A part of this page, such as a phase or an extension, was deleted after you opened"
                " it. Nothing was saved. Go back to copy what you typed, then reload it."
            )
        return row


class Inline(Permitted, admin.StackedInline[Any, Any]):
    """The base of every inline. It saves only what was changed, and takes times in AoE."""

    form = MergingModelForm
    formset = ExistingRows
    extra = 0
    formfield_overrides = {
        DateTimeField: {"form_class": DeadlineField},
        TextField: {"widget": forms.Textarea({"rows": 4, "class": "vLargeTextField"})},
    }
