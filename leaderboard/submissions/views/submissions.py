"""A submission's page, and what its team can do there."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.models import Submission
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import charts, tables
from leaderboard.results.cards import card
from leaderboard.results.downloads import submission_file
from leaderboard.results.outlook import Backlog
from leaderboard.results.outputs import has_text
from leaderboard.results.task_page import task_page
from leaderboard.submissions import editing
from leaderboard.submissions.forms import RedescriptionForm
from leaderboard.tasks.subsets import notes_on_coverage, opening_subset
from leaderboard.web.pages import submission_view
from leaderboard.web.responses import attachment, svg_response, table_response


@submission_view
def submission_page(
    request: HttpRequest, access: TaskAccess, submission: Submission
) -> HttpResponse:
    """Show a submission, and take its team's picks, withdrawals and descriptions."""
    action = request.POST.get("action")
    if action == "primary":
        editing.make_primary(access, submission)
        return redirect(submission)
    if action == "withdraw":
        editing.withdraw(access, submission)
        return redirect(submission)
    form = None
    shown = card(access, submission)
    if access.in_campaign.is_own(submission.team_id) or action:
        initial = {name: getattr(shown, name) for name in ("name", "system_type", "description")}
        initial |= RedescriptionForm.answer_fields(shown.answers)
        form = RedescriptionForm(access.campaign, request.POST or None, initial=initial)
        if form.is_valid():
            editing.describe(access, submission, form, only=form.changed_data)
            messages.success(request, "The description is saved.")
            return redirect(submission)
    questions = dict(access.campaign.questions.values_list("slug", "text")) if shown.answers else {}
    subset = opening_subset(access)
    metrics = {spec: score.metric for spec, score in shown.scores.items()}
    context = {
        "card": shown,
        "outlooks": Backlog().outlooks(access.version, {submission.pk})
        if shown.scores and shown.will_change
        else [],
        "form": form if access.in_campaign.is_own(submission.team_id) else None,
        "subset": subset,
        "coverage": notes_on_coverage(access.version, subset, metrics),
        "answers": [
            (questions.get(slug, slug), text) for slug, text in shown.answers.items() if text
        ],
        "may_choose": access.may_choose(submission),
        "sees_upload": access.sees_upload(submission),
        "sees_output": access.sees_output(submission.team_id)
        and shown.status == "scored"
        and has_text(access.version, submission.key),
        "breakdowns": tables.submission_tables(access, submission),
        "charts": {
            name: title for name, (title, _) in charts.submission_charts(access, submission).items()
        },
    }
    return task_page(request, access, "submissions/submission.html", context)


@submission_view
def chart(
    request: HttpRequest, access: TaskAccess, submission: Submission, name: str
) -> HttpResponse:
    offered = charts.submission_charts(access, submission)
    if name not in offered:
        raise Http404("This submission shows no such chart.")
    _, chosen = offered[name]
    return svg_response(chosen.render(request.GET.get("theme", "light")))


@submission_view
def table(
    request: HttpRequest, access: TaskAccess, submission: Submission, name: str, extension: str
) -> HttpResponse:
    return table_response(
        tables.submission_table(access, submission, name), f"{submission.key}.{name}", extension
    )


@submission_view
def file(
    request: HttpRequest, access: TaskAccess, submission: Submission, name: str
) -> HttpResponse:
    return attachment(submission_file(access, submission, name))
