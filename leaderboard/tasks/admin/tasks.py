"""The list of tasks, a task's form, and the review of its new version."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from leaderboard.campaigns.scoped_admin import OwnChoices, ScopedAdmin
from leaderboard.dashboard import review
from leaderboard.dashboard.slow_metrics import slow_metrics
from leaderboard.models import Task, TaskVersion
from leaderboard.policy.finding import as_organizer
from leaderboard.results.downloads import suite_files
from leaderboard.submissions import accepting
from leaderboard.tasks import saving, switches, versions
from leaderboard.tasks.admin.task_form import TaskForm
from leaderboard.tasks.switches import SWITCHES
from leaderboard.web.reading_first import ReadsFilesFirst
from leaderboard.web.responses import attachment, zipped
from scoring.readers.files import File

_MAKES_A_VERSION = (
    "A change here makes a new version. You see how ranks would move before you publish it."
)
_READING_FIELDS = (
    "kind",
    "reading",
    "id_column",
    "reference_columns",
    "source_column",
    "output_column",
    "source_columns",
    "header",
    "input_format",
    "unlabelled",
)
_SCORING_FIELDS = ("preset", "metrics", "models", "tokenize", "lowercase", "nfc", "labels")
_SIGNIFICANCE_FIELDS = ("test", "unit", "samples", "seed", "alpha", "correction")
_BOARD_FIELDS = ("public_part", "final_part", "ranked_by", "test_label", "in_overall")
_HUMAN_FIELDS = ("standardize", "human_test", "human_two_sided", "human_correction")


def _switch_action(flag: str) -> Callable[..., Any]:
    """Make the action that turns on one of the tasks' switches, once the organizer confirms."""
    title, explanation = SWITCHES[flag]

    @admin.action(description=title)
    def action(model_admin: TaskAdmin, request: HttpRequest, chosen: QuerySet[Task]) -> Any:
        listed = [as_organizer(task) for task in chosen]
        if question := model_admin.confirmation(request, title, explanation, listed):
            return question
        for _, tasks in groupby(chosen.order_by("campaign"), lambda task: task.campaign_id):
            switches.switch_on(list(tasks), flag, request.user)
        return model_admin.message_user(request, f"{title}: done.")

    action.__name__ = flag
    return action


class TaskAdmin(ReadsFilesFirst, ScopedAdmin):
    form = TaskForm
    add_form_template = change_form_template = "tasks/admin/task_form.html"
    list_display = ("title", "campaign", "kind", "submitted", "results_published", "version")
    list_filter = (("campaign", OwnChoices), "kind", "results_published")
    list_select_related = ("campaign",)
    search_fields = ("title", "slug")
    actions = [*map(_switch_action, SWITCHES), "score_again"]
    fixed_fields = ("campaign", "slug")
    readonly_fields = ("summary",)

    class Media:
        js = ["leaderboard/task-form.js"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        about = ["campaign", "title", "slug", "description"]
        if obj:
            about.insert(0, "summary")
        test_set = ["references", "source", "documents", "subsets", "resources"]
        if obj and len({each["role"] for each in obj.files}) > 1:
            test_set.append("remove")
        test_set += ["source_language", "target_language", "systems"]
        if obj and obj.is_released:
            test_set.append("in_time")
        return [
            (None, {"fields": about}),
            ("Test set", {"fields": test_set, "description": _MAKES_A_VERSION if obj else ""}),
            ("How the files are read", {"fields": _READING_FIELDS}),
            ("Scoring", {"fields": _SCORING_FIELDS}),
            ("Significance", {"fields": _SIGNIFICANCE_FIELDS, "classes": ["collapse"]}),
            ("Board", {"fields": _BOARD_FIELDS, "classes": ["collapse"]}),
            ("Human ranking", {"fields": _HUMAN_FIELDS, "classes": ["collapse"]}),
            ("Publishing", {"fields": list(SWITCHES), "classes": ["collapse"]}),
        ]

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    def get_queryset(self, request: HttpRequest) -> Any:
        drafts = TaskVersion.objects.filter(task=OuterRef("pk"), state=TaskVersion.State.DRAFT)
        return (
            super()
            .get_queryset(request)
            .annotate(count=Count("submissions"), has_draft=Exists(drafts))
        )

    def get_actions(
        self,
        request: HttpRequest,
        action_location: admin.ActionLocation = admin.ActionLocation.CHANGE_LIST,
    ) -> dict[str, admin.Action]:
        actions = super().get_actions(request, action_location)
        return {name: each for name, each in actions.items() if name != "delete_selected"}

    @admin.action(description="Score again, as a new version")
    def score_again(self, request: HttpRequest, chosen: QuerySet[Task]) -> None:
        for task in chosen:
            versions.revise(task, request.user, again=True)
        self.message_user(request, "They are being scored. Review each before it is shown.")

    def view_on_site(self, obj: Task) -> str:
        return obj.get_absolute_url()

    @admin.display(description="Submissions", ordering="count")
    def submitted(self, task: Any) -> int:
        return int(task.count)

    @admin.display(description="Version")
    def version(self, task: Any) -> str:
        if not task.has_draft:
            return "Published"
        address = reverse("admin:review", args=[task.pk])
        return format_html('<a href="{}">Review the new version</a>', address)

    @admin.display(description="As published")
    def summary(self, task: Task) -> str:
        version = as_organizer(task).version
        facts = version.facts
        names = ", ".join(facts["references"])
        references = f"references {names}" if names else "no references"
        testing = f"tested by {facts['unit']}" if version.spec["metrics"] else "no metric"
        text = (
            f"Version {version.number}: {facts['segments']:,} segments,"
            f" {facts['documents']:,} documents, {references}; {testing}."
        )
        suites = ""
        if facts["suites"]:
            address = reverse("admin:suites", args=[task.pk])
            suites = format_html('<a href="{}">Download the test suites</a>. ', address)
        return format_html("{} {}{}", text, suites, self.version(task))

    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        saving.save_task(obj, form.changed_fields, request.user, readings=form.readings)
        accepting.add_systems(obj, form.checked_systems, request.user)
        warnings = list(obj.versions.latest("number").facts["warnings"])
        if not obj.metrics:
            self.message_user(request, f"{obj} has no metric, so it only collects outputs.")
        for name, result in form.checked_systems:
            warnings += [f"{name}: {warning}" for warning in result.order_warnings]
        for warning in warnings:
            self.message_user(request, warning, "warning")

    def response_post_save_change(self, request: HttpRequest, obj: Task) -> Any:
        if obj.versions.filter(state=TaskVersion.State.DRAFT).exists():
            return redirect("admin:review", obj.pk)
        return super().response_post_save_change(request, obj)

    def get_urls(self) -> list[URLPattern]:
        pages = [
            self.page_url("review/", self.review, "review"),
            self.page_url("suites.zip", self.suites, "suites"),
        ]
        return pages + super().get_urls()

    def review(self, request: HttpRequest, task: Task) -> HttpResponse:
        """Show what the task's new version would change, or publish or discard it."""
        draft = task.versions.filter(state=TaskVersion.State.DRAFT).first()
        if (number := request.POST.get("discard", "")).isdecimal():
            versions.discard(task, request.user, int(number))
            self.message_user(request, f"Version {number} is discarded.")
        elif (number := request.POST.get("publish", "")).isdecimal():
            versions.publish(task, request.user, int(number))
            self.message_user(request, f"Version {number} is published.")
        elif draft:
            return self._review_page(request, task, draft)
        return redirect("admin:dashboard", task.campaign_id)

    def _review_page(self, request: HttpRequest, task: Task, draft: TaskVersion) -> HttpResponse:
        access = as_organizer(task)
        waiting = versions.unfinished(draft).count()
        context = {
            "task": task,
            "draft": draft,
            "waiting": waiting,
            "is_pending": waiting > 0,
            "slow": slow_metrics(task.versions.filter(pk=draft.pk)),
            "changes": review.changes(access.version, draft),
        }
        if not waiting:
            context["boards"] = [
                *review.board_moves(access, draft),
                *review.human_moves(access, draft),
            ]
            context["losses"] = versions.losses(draft)
        title = f"{task}: version {draft.number}"
        return self.page(request, "dashboard/review.html", title, context)

    def suites(self, request: HttpRequest, task: Task) -> HttpResponse:
        """Download the test suites' source and the systems' translations, as one zip."""
        archive = zipped(suite_files(as_organizer(task)))
        return attachment(File(f"{task.slug}-test-suites.zip", archive), "application/zip")
