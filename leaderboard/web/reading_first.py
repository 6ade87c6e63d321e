"""For the admins whose forms read files."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.http import HttpRequest

from leaderboard.web.heavy_files import remember_all_readings


class ReadsFilesFirst(admin.ModelAdmin[Any]):
    """Django checks a form inside a transaction, which on SQLite stops every other write. So the
    form is checked once before that, and the request remembers how its files were read."""

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *rest: Any, **options: Any
    ) -> Any:
        if request.method == "POST":
            remember_all_readings()
            row = self.get_object(request, unquote(object_id)) if object_id else None
            if row or not object_id:
                fields = flatten_fieldsets(self.get_fieldsets(request, row))
                form = self.get_form(request, row, change=bool(row), fields=fields)
                form(request.POST, request.FILES, instance=row).is_valid()
        return super().changeform_view(request, object_id, *rest, **options)
