"""A campaign's dashboard, and the steps that end a campaign."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from leaderboard import storage
from leaderboard.campaigns import anonymity, teams
from leaderboard.campaigns.retrying import retry_jobs
from leaderboard.campaigns.scoped_admin import ScopedAdmin
from leaderboard.dashboard import overview
from leaderboard.exchange import exports
from leaderboard.models import Campaign, Job
from leaderboard.policy.finding import acting_as, each_task
from leaderboard.policy.viewers import Role
from leaderboard.results import drawing
from leaderboard.tasks import switches
from leaderboard.tasks.switches import SWITCHES
from leaderboard.web.admin_site import user_of
from leaderboard.web.responses import svg_response

_QUESTIONS = {
    **SWITCHES,
    "reveal": (
        "Reveal the names",
        "Everyone who sees a board will see the names of its teams and systems.",
    ),
    "freeze": (
        "Freeze the results",
        "Once all that was received is scored, what visitors see gets a permanent address. It"
        " cannot be changed, and the campaign can then be deleted by a superuser only.",
    ),
}


class DashboardPages(ScopedAdmin):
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
        found = overview.dashboard(campaign)
        context = {
            "campaign": campaign,
            "found": found,
            "tasks": overview.task_states(campaign),
            "steps": {
                name: title
                for name, (title, _) in _QUESTIONS.items()
                if name != "reveal" or campaign.anonymous
            },
            "downloads": {
                kind: each.button for kind, each in exports.EXPORTS.items() if each.button
            },
            "is_pending": any(job.status in Job.UNFINISHED for job in found.exports),
        }
        return self.page(request, "dashboard/dashboard.html", campaign.title, context)

    def act(self, request: HttpRequest, campaign: Campaign) -> HttpResponse | None:
        user, (step, _, number) = user_of(request), request.POST.get("step", "").partition(":")
        chosen = {"pk": int(number)} if number.isdecimal() else {}
        affected = [
            access
            for access in each_task(acting_as(Role.ORGANIZER, campaign))
            if step in SWITCHES and not getattr(access.task, step)
        ]
        if step in _QUESTIONS and (ask := self.confirmation(request, *_QUESTIONS[step], affected)):
            return ask
        if step in SWITCHES:
            # A task that was added while the question was open was not agreed to.
            listed = request.POST.getlist("listed")
            agreed = [each.task for each in affected if not listed or str(each.task.pk) in listed]
            switches.switch_on(agreed, step, user)
            self.message_user(request, f"{_QUESTIONS[step][0]}: done.")
        elif step == "reveal":
            anonymity.reveal_names(campaign, user)
            self.message_user(request, "Reveal the names: done.")
        elif step in exports.EXPORTS:
            exports.start_export(campaign, step, user)
            text = f"{Job.Kind(step).label}: queued. Follow it under Exports, below."
            self.message_user(request, text)
        elif step == "retry":
            retry_jobs(campaign.jobs.filter(status=Job.Status.FAILED, **chosen), user)
        elif step == "approve":
            for team in campaign.teams.filter(approved=False, **chosen):
                teams.approve(team, user)
        return None

    def timeline(self, request: HttpRequest, campaign: Campaign) -> HttpResponse:
        by_day = dict(overview.submissions_by_day(campaign))
        figures = (tuple(by_day), tuple(by_day.values()))
        return svg_response(
            drawing.render(drawing.timeline, figures, request.GET.get("theme", "light"))
        )

    def export(self, request: HttpRequest, campaign: Campaign, job: int) -> FileResponse:
        done = campaign.jobs.filter(
            kind__in=Job.EXPORTS, status=Job.Status.DONE, outcome__has_key="digest"
        )
        outcome = get_object_or_404(done, pk=job).outcome
        file = storage.open_stored(outcome["digest"])
        return FileResponse(file, as_attachment=True, filename=outcome["name"])
