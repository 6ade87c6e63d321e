"""A campaign's dashboard, and the steps that end a campaign."""

from typing import NamedTuple

from django.db.models import Model, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from leaderboard import storage
from leaderboard.campaigns import anonymity, teams
from leaderboard.campaigns.retrying import retry_jobs
from leaderboard.campaigns.scoped_admin import ScopedAdmin
from leaderboard.dashboard import overview
from leaderboard.dashboard.slow_metrics import failed_alike
from leaderboard.exchange import exports
from leaderboard.models import Campaign, Job
from leaderboard.policy.finding import acting_as, each_task
from leaderboard.policy.viewers import Role
from leaderboard.results import drawing
from leaderboard.tasks import switches
from leaderboard.tasks.switches import SWITCHES, Confirmation
from leaderboard.web.admin_site import user_of
from leaderboard.web.responses import svg_response

_CONFIRMATIONS = {
    **SWITCHES,
    "reveal": Confirmation(
        "Reveal the names",
        "Everyone who sees a board will see the names of its teams and systems.",
    ),
    "freeze": Confirmation(
        "Freeze the results",
        "Once all that was received is scored, what visitors see gets a permanent address. It"
        " cannot be changed, and the campaign can then be deleted by a superuser only.",
    ),
}


class _Step(NamedTuple):
    """What a button asks for. Its value is a name, as in "freeze", or has an id: "retry:3"."""

    name: str
    row_id: int | None

    @classmethod
    def parse(cls, value: str) -> _Step:
        name, _, number = value.partition(":")
        return cls(name, int(number) if number.isdecimal() else None)

    def rows[Row: Model](self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """The one that it names, or else all."""
        return rows if self.row_id is None else rows.filter(pk=self.row_id)


class DashboardPages(ScopedAdmin):
    """The dashboard's part of a campaign's admin."""

    def get_urls(self) -> list[URLPattern]:
        return [
            self.page_url("dashboard/", self.dashboard, "dashboard"),
            self.page_url("submissions.svg", self.timeline, "timeline"),
            self.page_url("exports/<int:job>/", self.export, "export"),
            *super().get_urls(),
        ]

    def dashboard(self, request: HttpRequest, campaign: Campaign) -> HttpResponse:
        if request.method == "POST":
            return self.act(request, campaign) or redirect(request.path)
        summary = overview.dashboard(campaign)
        context = {
            "campaign": campaign,
            "overview": summary,
            "tasks": overview.task_states(campaign),
            "steps": {
                name: confirmation.title
                for name, confirmation in _CONFIRMATIONS.items()
                if name != "reveal" or campaign.anonymous
            },
            "downloads": {
                kind: export.button for kind, export in exports.EXPORTS.items() if export.button
            },
            "is_pending": any(job.status in Job.UNFINISHED for job in summary.exports),
        }
        return self.page(request, "dashboard/dashboard.html", campaign.title, context)

    def act(self, request: HttpRequest, campaign: Campaign) -> HttpResponse | None:
        """Take the step that was posted, or return the page that asks about it first."""
        user = user_of(request)
        step = _Step.parse(request.POST.get("step", ""))
        affected = [
            access
            for access in each_task(acting_as(Role.ORGANIZER, campaign))
            if step.name in SWITCHES and not getattr(access.task, step.name)
        ]
        if confirmation := _CONFIRMATIONS.get(step.name):
            page = self.confirmation(
                request, confirmation.title, confirmation.consequence, affected
            )
            if page:
                return page
        if step.name in SWITCHES:
            tasks = [access.task for access in affected]
            # A task that was added while the question was open was not agreed to.
            if listed := request.POST.getlist("listed"):
                tasks = [task for task in tasks if str(task.pk) in listed]
            switches.switch_on(tasks, step.name, user)
            self.message_user(request, f"{SWITCHES[step.name].title}: done.")
        elif step.name == "reveal":
            anonymity.reveal_names(campaign, user)
            self.message_user(request, "Reveal the names: done.")
        elif step.name in exports.EXPORTS:
            exports.start_export(campaign, step.name, user)
            text = f"{Job.Kind(step.name).label}: queued. Follow it under Exports, below."
            self.message_user(request, text)
        elif step.name == "retry":
            retry_jobs(step.rows(campaign.jobs.filter(status=Job.Status.FAILED)), user)
        elif step.name == "retry-alike":
            retry_jobs(failed_alike(campaign, step.row_id), user)
        elif step.name == "approve":
            for team in step.rows(campaign.teams.filter(approved=False)):
                teams.approve(team, user)
        return None

    def timeline(self, request: HttpRequest, campaign: Campaign) -> HttpResponse:
        """The chart of the submissions on each day."""
        by_day = dict(overview.submissions_by_day(campaign))
        figures = (tuple(by_day), tuple(by_day.values()))
        return svg_response(
            drawing.render(drawing.timeline, figures, request.GET.get("theme", "light"))
        )

    def export(self, request: HttpRequest, campaign: Campaign, job: int) -> FileResponse:
        """Download the file that a finished export made."""
        done = campaign.jobs.filter(
            kind__in=Job.EXPORTS, status=Job.Status.DONE, outcome__has_key="digest"
        )
        outcome = get_object_or_404(done, pk=job).outcome
        file = storage.open_stored(outcome["digest"])
        return FileResponse(file, as_attachment=True, filename=outcome["name"])
