"""A submission, and which submissions count."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.campaigns import Phase
from leaderboard.models.fields import random_key
from leaderboard.models.tasks import Task, TaskVersion
from leaderboard.models.teams import Team


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def standing(self) -> SubmissionQuerySet:
        """Those that count. Boards, judgments, exports and the admin all start from here."""
        unofficial = (Phase.Kind.DEVELOPMENT, Phase.Kind.POST_EVALUATION)
        in_time = models.Q(after_release=False) | models.Q(phase__kind__in=unofficial)
        return self.filter(in_time, withdrawn=False, disqualified="")

    def scored(self) -> SubmissionQuerySet:
        """Those that the published version has scored."""
        return self.filter(outputs__version__state=TaskVersion.State.PUBLISHED)

    def not_failed(self) -> SubmissionQuerySet:
        """Those that the published version has scored, or is about to."""
        return self.filter(
            jobs__version__state=TaskVersion.State.PUBLISHED,
            jobs__kind="score",
            jobs__status__in=("queued", "running", "done"),
        )

    def by_precedence(self) -> SubmissionQuerySet:
        """Ordered so that a team's entry comes last: its latest pick, or else its latest upload."""
        return self.order_by("primary", models.F("picked").asc(nulls_first=True), "received", "id")


class Submission(models.Model):
    class SystemType(models.TextChoices):
        RULE_BASED = "rule-based", "Rule-based"
        STATISTICAL = "statistical"
        NEURAL = "neural"
        LLM = "llm", "LLM"
        ONLINE = "online"
        OTHER = "other"

    key = models.CharField("id", max_length=10, unique=True, default=random_key, editable=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="submissions")
    team = models.ForeignKey(Team, models.RESTRICT, related_name="submissions")
    phase = models.ForeignKey(
        Phase,
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="submissions",
        help_text="Empty: the task's evaluation phase.",
    )
    uploader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    by_organizer = models.BooleanField(default=False, editable=False)
    received = models.DateTimeField(default=timezone.now, editable=False)

    # The bytes as they were sent, and where in them this output is.
    file_name = models.CharField(max_length=255, editable=False)
    digest = models.CharField(max_length=64, editable=False)
    member = models.TextField(blank=True, editable=False)
    system = models.TextField(blank=True, editable=False)
    # Of the lines, whatever format they came in.
    text_digest = models.CharField(max_length=64, editable=False)
    # The same request sent twice has the same one.
    request_key = models.CharField(max_length=64, blank=True, editable=False)
    # Its lines have no ids, and follow the rows of the gold file instead of the public order.
    in_gold_order = models.BooleanField(default=False, editable=False)
    # The references or outputs were out when it came, so it cannot be an official entry.
    after_release = models.BooleanField(default=False, editable=False)
    warnings = models.JSONField(default=list, editable=False)

    name = models.CharField("system name", max_length=100)
    description = models.TextField(
        max_length=10_000, blank=True, help_text="How it works, for the findings paper."
    )
    system_type = models.CharField(max_length=20, choices=SystemType, blank=True)
    constrained = models.BooleanField(default=False, help_text="It uses only the permitted data.")
    primary = models.BooleanField(
        default=False,
        help_text="The team's official entry; the others are contrastive. With none, the latest"
        " is.",
    )
    # When it was last made primary. It steps in again if a later pick fails or leaves the board.
    picked = models.DateTimeField(null=True, blank=True, editable=False)
    answers = models.JSONField(default=dict, editable=False)
    baseline = models.BooleanField(default=False, help_text="Named, and on every phase's board.")
    withdrawn = models.BooleanField(default=False)
    disqualified = models.CharField(
        "disqualified because",
        max_length=300,
        blank=True,
        help_text="A reason takes it off the boards, and is shown and mailed to its team.",
    )
    # It failed to score, and so uses no quota.
    refunded = models.BooleanField(default=False, editable=False)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        ordering = ["-received", "-id"]
        indexes = [models.Index(fields=["task", "team"])]
        constraints = [
            models.UniqueConstraint(
                fields=["task", "team", "request_key"],
                condition=~models.Q(request_key=""),
                name="one_for_each_request",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.key])
