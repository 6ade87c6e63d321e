from django.conf import settings
from django.db import models
from django.utils import timezone

from leaderboard.models.campaigns import Campaign
from leaderboard.models.packing import FORMAT
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion


class Job(models.Model):
    """One piece of work for a worker. This table is the queue."""

    class Kind(models.TextChoices):
        SCORE = "score"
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

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Priority(models.IntegerChoices):
        UPLOAD = 0
        AWAITED = 1
        BULK = 2

    UNFINISHED = (Status.QUEUED, Status.RUNNING)
    REPORTS = (Kind.PAIR, Kind.CORRELATION)

    kind = models.CharField(max_length=12, choices=Kind)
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
    # Anything but an upload needs one of a few slots, which leaves workers free for uploads.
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
    message = models.TextField(blank=True)

    # A scored job's place in its version: it holds its pairs with all before it.
    position = models.PositiveIntegerField(null=True)
    format = models.PositiveSmallIntegerField(default=FORMAT)
    # The most similar earlier output of another team, and the share of lines in common.
    resembles = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    resemblance = models.FloatField(null=True)
    # Last, since SQLite reads a row from its start.
    sketch = models.BinaryField(default=b"")
    result = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["status", "priority", "id"]),
            models.Index(fields=["kind", "finished"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=~models.Q(key=""), name="one_report"),
            models.UniqueConstraint(fields=["version", "submission"], name="scored_once"),
            models.UniqueConstraint(fields=["version", "position"], name="one_position"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"


class Statistics(models.Model):
    """A metric's rows for each segment. After these, nothing scores text again."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="statistics")
    metric = models.CharField(max_length=300)
    # The name of a single reference, or empty for all together.
    reference = models.CharField(max_length=300, blank=True)
    signature = models.TextField()
    segments = models.BinaryField()
    rows = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "metric", "reference"], name="one_statistics")
        ]

    def __str__(self) -> str:
        return self.signature


class Score(models.Model):
    """A metric on one subset of the test set: all of it, a subset or a single reference."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="scores", db_index=False)
    subset = models.CharField(max_length=300, blank=True)
    metric = models.CharField(max_length=300)
    value = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    pairs = models.BinaryField()
    resamples = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "subset", "metric"], name="one_score")
        ]

    def __str__(self) -> str:
        return f"{self.metric} {self.value}"
