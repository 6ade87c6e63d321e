"""The queues, and the jobs on them."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from leaderboard.models.campaigns import Campaign
from leaderboard.models.fields import FiguresDecoder
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion


class Queue(models.TextChoices):
    """A line of jobs with workers and limits of its own, so that none delays another."""

    UPLOADS = "uploads"
    INTERACTIVE = "interactive"
    BULK = "bulk"
    MODELS = "models"
    MAIL = "mail"


class Job(models.Model):
    """One piece of work for a worker. This row is its record; a message only points to it."""

    class Kind(models.TextChoices):
        SCORE = "score"
        METRIC = "metric", "Score on one metric"
        TESTS = "tests", "Tests of a board's pairs"
        PAIR = "pair", "Pair report"
        CORRELATION = "correlation"
        PREVIEW = "preview", "Preview of judgments"
        JUDGMENTS = "judgments"
        MAIL = "mail"
        IMPORT = "import", "Campaign import"
        FREEZE = "freeze"
        PACKAGE = "package", "Findings package"
        ARCHIVE = "archive", "Static archive"
        UPGRADE = "upgrade", "Update after an upgrade"
        TIDY = "tidy", "Removal of unused data"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Priority(models.IntegerChoices):
        """The order within a queue, in steps that Celery's Redis transport tells apart."""

        AWAITED = 0
        LATER = 3
        LAST = 6

    UNFINISHED = (Status.QUEUED, Status.RUNNING)
    # Figures that are worked out from stored results, and can be again at any time.
    REPORTS = (Kind.TESTS, Kind.PAIR, Kind.CORRELATION)
    EXPORTS = (Kind.FREEZE, Kind.PACKAGE, Kind.ARCHIVE)

    kind = models.CharField(max_length=12, choices=Kind)
    queue = models.CharField(max_length=12, choices=Queue, default=Queue.BULK)
    campaign = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="jobs")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="jobs")
    version = models.ForeignKey(TaskVersion, models.CASCADE, null=True, related_name="jobs")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    arguments = models.JSONField(default=dict)
    # A report's inputs, hashed, so that it is computed once.
    key = models.CharField(max_length=64, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.AWAITED)
    # An export needs one of a few slots, which leaves a worker of its queue free for rescoring.
    slot = models.PositiveSmallIntegerField(null=True, unique=True)
    attempt = models.PositiveIntegerField(default=0)
    # How often its worker died.
    strikes = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    progress = models.PositiveSmallIntegerField(default=0)
    # Where the job itself can tell.
    expected_end = models.DateTimeField(null=True)
    message = models.TextField(blank=True)
    outcome = models.JSONField(default=dict, decoder=FiguresDecoder)

    class Meta:
        indexes = [
            models.Index(
                fields=["status", "queue", "priority", "not_before", "id"], name="next_job"
            ),
            models.Index(fields=["kind", "finished"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=~models.Q(key=""), name="one_report"),
            models.UniqueConstraint(
                fields=["version", "submission"],
                condition=models.Q(kind="score"),
                name="one_scoring_job",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def subject(self) -> str:
        """What it is about, in a list of failures."""
        if self.kind == self.Kind.METRIC:
            return f"{self.arguments['metric']} of {self.submission}"
        return str(self.submission or self)
