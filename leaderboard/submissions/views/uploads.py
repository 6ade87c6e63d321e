"""Sending an output: for one task, or for many at once."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.accounts.rate_limits import rate_limit
from leaderboard.errors import UNAVAILABLE, UnavailableError
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.task_page import task_page
from leaderboard.submissions import accepting, bundles, checks, staging
from leaderboard.submissions.forms import DetailsForm
from leaderboard.submissions.quotas import quota_left
from leaderboard.tasks.facts import descriptions
from leaderboard.web.pages import campaign_page, campaign_view, task_view
from leaderboard.web.responses import uploaded
from scoring.errors import InputError


class UploadForm(DetailsForm):
    file = forms.FileField(
        label="Your output", max_length=255, allow_empty_file=True, help_text="Or drop it here."
    )
    field_order = ["file"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["file"].widget.attrs["data-limit"] = settings.LIMITS.file_bytes


def _refusal(form: forms.Form, error: Exception) -> int:
    """Show the error in the form, which keeps what was typed. Returns the status."""
    is_outage = isinstance(error, UnavailableError)
    form.add_error(None, UNAVAILABLE if is_outage else str(error))
    return 503 if is_outage else getattr(error, "status", 400)


@task_view
def submit_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    """A task's downloads and its upload form, which submits a file or only checks it."""
    form = UploadForm(access.campaign)
    result = None
    status = 200
    if request.method == "POST":
        form = UploadForm(access.campaign, request.POST, request.FILES)
        is_check = "check" in request.POST
        if is_check:
            for name, field in form.fields.items():
                field.required = name == "file"
        try:
            if not form.is_valid():
                status = 400
            else:
                rate_limit(request, "upload")
                file = uploaded(form.cleaned_data["file"])
                if not is_check:
                    return redirect(
                        accepting.submit(access, file, form.details(), form.cleaned_data["nonce"])
                    )
                result = checks.dry_run(access, file)
        except (InputError, UnavailableError) as error:
            status = _refusal(form, error)
    phase = access.open_phase
    context = {
        "form": form,
        "result": result,
        "phase": phase,
        "deadline": phase and access.deadline(phase),
        "quota": quota_left(access, phase),
        "metrics": descriptions(access.version).values(),
        "spec": access.version.spec,
        "limit": settings.LIMITS.file_bytes // 10**6,
    }
    return task_page(request, access, "submissions/submit.html", context, status)


@login_required
@campaign_view
def bundle_page(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    """The upload form for several tasks at once.

    The first post shows what goes where; the second, which names the staged file, submits it.
    """
    context: dict[str, Any] = {"form": UploadForm(in_campaign.campaign)}
    status = 200
    if request.method == "POST":
        form = context["form"] = UploadForm(in_campaign.campaign, request.POST, request.FILES)
        is_confirmed = "confirm" in request.POST and not request.FILES
        form.fields["file"].required = not is_confirmed
        try:
            if not form.is_valid():
                status = 400
            elif is_confirmed:
                rate_limit(request, "upload")
                file = staging.staged_file(in_campaign, request.POST["confirm"])
                nonce = form.cleaned_data["nonce"]
                bundles.submit_bundle(in_campaign, file, form.details(), nonce, is_previewed=True)
                return redirect("team", in_campaign.campaign.slug)
            else:
                rate_limit(request, "upload")
                file = uploaded(form.cleaned_data["file"])
                placements = context["placements"] = bundles.plan(in_campaign, file)
                if not bundles.obstacles(placements, is_previewed=True):
                    context["staged"] = staging.stage(in_campaign, file)
                    context["count"] = sum(bool(placement.access) for placement in placements)
        except (InputError, UnavailableError) as error:
            status = _refusal(form, error)
    return campaign_page(request, in_campaign, "submissions/bundle.html", context, status)
