"""Files of judgments, scores that are posted, and the columns that are made of both."""

from django.db import models
from django.utils import timezone

from leaderboard.models.fields import random_key
from leaderboard.models.packing import FORMAT
from leaderboard.models.queues import Job
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion


class JudgmentFileQuerySet(models.QuerySet["JudgmentFile"]):
    def unsettled(self) -> JudgmentFileQuerySet:
        return self.filter(applied__has_key="unsettled")

    def posted(self) -> JudgmentFileQuerySet:
        return self.filter(digest="")

    def imported_files(self) -> JudgmentFileQuerySet:
        return self.exclude(applied={}).exclude(digest="")


class JudgmentFile(models.Model):
    """Human judgments, or the scores of a metric that was computed elsewhere.

    A metric that is posted through the API has no file, and so no digest, but `PostedScores`.
    """

    class Holds(models.TextChoices):
        HUMAN = "human", "Human judgments"
        HIGHER = "higher", "An outside metric on which higher is better, as COMET"
        LOWER = "lower", "An outside metric on which lower is better, as MetricX"

    CHOICE_FIELDS = ("holds", "name", "columns", "first_segment", "weights", "names")

    task = models.ForeignKey(Task, models.CASCADE, related_name="judgment_files")
    file_name = models.CharField(max_length=255, editable=False)
    digest = models.CharField(max_length=64, editable=False)
    holds = models.CharField(max_length=10, choices=Holds, default=Holds.HUMAN)
    name = models.CharField(
        max_length=60,
        blank=True,
        help_text="The metric's name, which picks it from a file that has several; or the"
        " criterion, if the file names none. Files with the same criterion are pooled.",
    )
    columns = models.JSONField(default=dict, editable=False)
    first_segment = models.PositiveSmallIntegerField(
        "segment numbers start at", null=True, blank=True, choices={0: "0", 1: "1"}
    )
    # MQM weights in place of the defaults, by severity, category or severity:category.
    weights = models.JSONField(default=dict, editable=False)
    # Corrections: a name in the file, and its submission's id or null.
    names = models.JSONField(default=dict, editable=False)
    # The CHOICE_FIELDS as they were imported, with every name resolved. Empty until then.
    # A posted metric has its `signature` here too.
    applied = models.JSONField(default=dict, editable=False)
    report = models.JSONField(default=dict, editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    created = models.DateTimeField(default=timezone.now, editable=False)

    objects = JudgmentFileQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        verbose_name = "judgments or outside metric"
        verbose_name_plural = "judgments and outside metrics"

    def __str__(self) -> str:
        return self.file_name

    @property
    def is_posted(self) -> bool:
        return not self.digest

    @property
    def unsettled(self) -> str:
        """Why an upgrade doubts what was imported. It is kept there, so a new import ends it."""
        return str(self.applied.get("unsettled", ""))


class PostedScores(models.Model):
    """One submission's segment scores on a posted metric. They count for these texts alone.

    A row is replaced, never updated, so that its id stands for its scores.
    """

    metric = models.ForeignKey(JudgmentFile, models.CASCADE, related_name="posts", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    test_set_digest = models.CharField(max_length=64)
    # As in `Output`. It names no file of its own.
    lines_digest = models.CharField(max_length=64)
    # Bare doubles in the order of the test set's files; NaN for a segment that is left out.
    segments = models.BinaryField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["metric", "submission"], name="posted_once")]

    def __str__(self) -> str:
        return f"{self.metric.name} of {self.submission}"


class ImportedScores(models.Model):
    """A criterion or an outside metric, with its tests done. Derived from files or posts."""

    version = models.ForeignKey(TaskVersion, models.CASCADE, related_name="imported")
    key = models.CharField(max_length=10, default=random_key)
    metric = models.CharField(max_length=300)
    subset = models.CharField(max_length=300, blank=True)
    is_human = models.BooleanField()
    format = models.PositiveSmallIntegerField(default=FORMAT)
    # Its description, the method, and each system: a submission's id, or else a name.
    facts = models.JSONField()
    results = models.BinaryField()
    segments = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.metric
