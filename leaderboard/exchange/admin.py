"""Importing a campaign in the admin."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from leaderboard import storage
from leaderboard.campaigns.scoped_admin import ScopedAdmin
from leaderboard.jobs import queue
from leaderboard.models import Job
from leaderboard.web.admin_site import user_of
from leaderboard.web.fields import FilesField


class ImportForm(forms.Form):
    file = FilesField(
        required=True,
        help_text="A findings package, a zip with a campaign file and its data, or a test set in"
        " WMT's XML or JSON Lines.",
    )


class ImportPages(ScopedAdmin):
    """The import page's part of a campaign's admin."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path("import/", self.admin_site.admin_view(self.import_page), name="import"),
            *super().get_urls(),
        ]

    def import_page(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            (file,) = form.cleaned_data["file"]
            arguments = {"name": file.name, "digest": storage.store(file.data)}
            queue.enqueue(Job.Kind.IMPORT, user=request.user, arguments=arguments)
            return redirect(request.path)
        mine = Job.objects.filter(kind=Job.Kind.IMPORT, user=user_of(request)).select_related(
            "campaign"
        )
        jobs = list(mine.order_by("-id")[:5])
        context = {
            "form": form,
            "jobs": jobs,
            "is_pending": any(job.status in Job.UNFINISHED for job in jobs),
        }
        return self.page(request, "exchange/admin/import.html", "Import a campaign", context)
