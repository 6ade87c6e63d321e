"""Admin forms that read files: they do so before the transaction, and show their progress."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.http import HttpRequest

from leaderboard.web.heavy_files import Readings
from leaderboard.web.merging import MergingModelForm
from leaderboard.web.progress import Progress, ProgressWriter, Step, no_progress

# The key in `request.META` of the readings that a request's forms share.
_READINGS = "leaderboard.readings"


class FileReadingForm(MergingModelForm):
    """A form for `ReadsFilesFirst`. It hands `readings` and `progress` to what reads its files."""

    readings: Readings | None = None

    def __init__(self, *arguments: Any, progress: Progress = no_progress, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.progress = progress

    def prepare_to_be_shown(self) -> None:
        """Read whatever only the form's page needs. By default there is nothing."""


class ReadsFilesFirst(admin.ModelAdmin[Any]):
    """Checks a `FileReadingForm` once before Django does, and reports the progress of that.

    Django checks a form inside a transaction, which on SQLite stops every other write. By then
    the files are read, and its form gets the same `Readings`.
    """

    add_form_template = "web/admin/form_with_progress.html"

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any
    ) -> Any:
        # Django passes its form no further arguments, but it makes a new class for each call.
        form_class: Any = super().get_form(request, obj, change, **options)
        form_class.readings = request.META.setdefault(_READINGS, Readings())
        return form_class

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *rest: Any, **options: Any
    ) -> Any:
        if request.method == "POST":
            row = self.get_object(request, unquote(object_id)) if object_id else None
            if row or not object_id:
                with ProgressWriter(request) as writer:
                    self._read_files(request, row, writer.report)
        return super().changeform_view(request, object_id, *rest, **options)

    def _read_files(self, request: HttpRequest, row: Any, progress: Progress) -> None:
        progress(Step("Checking the form"))
        fields = flatten_fieldsets(self.get_fieldsets(request, row))
        form_class = self.get_form(request, row, change=bool(row), fields=fields)
        form = form_class(request.POST, request.FILES, instance=row, progress=progress)
        if form.is_valid():
            progress(Step("Saving"))
        else:
            progress(Step("Preparing the page"))
            form.prepare_to_be_shown()

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *rest: Any, **options: Any
    ) -> Any:
        context["adminform"].form.prepare_to_be_shown()
        return super().render_change_form(request, context, *rest, **options)
