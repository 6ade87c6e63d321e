"""Sending an output: for one task, or for many at once."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard import storage
from leaderboard.errors import UnavailableError
from leaderboard.forms import DetailsForm
from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.boards import descriptions
from leaderboard.queries.submissions import quota_left
from leaderboard.responses import require_pace, uploaded
from leaderboard.services import bundles, checks, submissions
from leaderboard.web.middleware import UNAVAILABLE
from leaderboard.web.views import campaign_page, campaign_view, task_page, task_view
from scoring.errors import InputError
from scoring.readers.files import File

_STAGED_SECONDS = 3600


class UploadForm(DetailsForm):
    file = forms.FileField(
        label="Your output", max_length=255, allow_empty_file=True, help_text="Or drop it here."
    )
    field_order = ["file"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["file"].widget.attrs["data-limit"] = settings.LIMITS.file_bytes


def _refusal(form: forms.Form, error: Exception) -> int:
    """Shows the error in the form, which keeps what was typed. Returns the status."""
    is_outage = isinstance(error, UnavailableError)
    form.add_error(None, UNAVAILABLE if is_outage else str(error))
    return 503 if is_outage else getattr(error, "status", 400)


@task_view
def submit_page(request: HttpRequest, task: TaskAccess) -> HttpResponse:
    form, result, status = UploadForm(task.campaign), None, 200
    if request.method == "POST":
        form = UploadForm(task.campaign, request.POST, request.FILES)
        is_check = "check" in request.POST
        for name, field in form.fields.items():
            field.required &= name == "file" or not is_check
        try:
            if not form.is_valid():
                status = 400
            else:
                require_pace(request, "upload")
                file = uploaded(form.cleaned_data["file"])
                if not is_check:
                    return redirect(
                        submissions.submit(task, file, form.details(), form.cleaned_data["nonce"])
                    )
                result = checks.dry_run(task, file)
        except (InputError, UnavailableError) as error:
            status = _refusal(form, error)
    phase = task.open_phase
    context = {
        "form": form,
        "result": result,
        "phase": phase,
        "deadline": phase and task.deadline(phase),
        "quota": quota_left(task, phase),
        "metrics": descriptions(task.version).values(),
        "spec": task.version.spec,
        "limit": settings.LIMITS.file_bytes // 10**6,
    }
    return task_page(request, task, "submit", context, status)


@login_required
@campaign_view
def bundle_page(request: HttpRequest, access: Access) -> HttpResponse:
    """The first post shows what goes where; the second, which names the stored file, submits it."""
    context: dict[str, Any] = {"form": UploadForm(access.campaign)}
    status, salt = 200, f"bundle {request.user.pk} {access.campaign.pk}"
    if request.method == "POST":
        form = context["form"] = UploadForm(access.campaign, request.POST, request.FILES)
        is_confirmed = "confirm" in request.POST and not request.FILES
        form.fields["file"].required = not is_confirmed
        try:
            if not form.is_valid():
                status = 400
            elif is_confirmed:
                require_pace(request, "upload")
                file = _staged_file(request.POST["confirm"], salt)
                bundles.submit_bundle(access, file, form.details(), form.cleaned_data["nonce"])
                return redirect("team", access.campaign.slug)
            else:
                require_pace(request, "upload")
                file = uploaded(form.cleaned_data["file"])
                placements = context["placements"] = bundles.plan(access, file)
                placed = [each for each in placements if each.task]
                if placed and all(each.result for each in placed):
                    context["staged"] = signing.dumps(
                        [file.name, storage.store(file.data)], salt=salt
                    )
                    context["count"] = len(placed)
        except (InputError, UnavailableError) as error:
            status = _refusal(form, error)
    return campaign_page(request, access, "bundle", context, status)


def _staged_file(token: str, salt: str) -> File:
    try:
        name, digest = signing.loads(token, salt=salt, max_age=_STAGED_SECONDS)
    except signing.BadSignature:
        raise InputError("That preview is over an hour old. Choose the file again.") from None
    return File(name, storage.fetch(digest))
