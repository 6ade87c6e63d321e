"""A file input that still has its files when the form comes back, which a browser's does not."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard import storage
from leaderboard.errors import ConflictError
from leaderboard.web.responses import uploaded


class KeepingFileInput(forms.FileInput):
    """Stores the files of a form that comes back, and adds a ticked box that sends them again.

    The box's value is signed, so that nobody can name a stored file that they did not choose.
    """

    template_name = "web/admin/file_input.html"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        chosen = super().value_from_datadict(data, files, name)
        if chosen or not data.get(f"kept-{name}"):
            return chosen
        try:
            kept = signing.loads(
                data[f"kept-{name}"],
                salt=__name__,
                max_age=timedelta(hours=settings.UNUSED_HOURS),
            )
        except signing.BadSignature:
            # Going on without the file could make a task that has no references.
            raise ConflictError(
                "This form has been open for so long that its files are no longer kept. Nothing"
                " was saved. Go back, and choose them again."
            ) from None
        restored = [
            SimpleUploadedFile(file_name, storage.fetch(digest)) for file_name, digest in kept
        ]
        return restored if self.allow_multiple_selected else restored[0]

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        chosen = value if isinstance(value, list) else [value]
        files = [
            uploaded(each) for each in chosen if each and each.size <= settings.LIMITS.file_bytes
        ]
        if files:
            kept = [(file.name, storage.store(file.data)) for file in files]
            context["kept"] = signing.dumps(kept, salt=__name__)
            context["kept_names"] = [file.name for file in files]
            context["widget"]["attrs"].pop("required", None)
        return context


class KeepingFilesInput(KeepingFileInput):
    allow_multiple_selected = True
