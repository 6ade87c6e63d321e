"""What scoring leaves behind.

An `Output` has a `Result` for each metric. The figures themselves are in a `Measurement`, which
is found by its content, and so is shared by all versions, phases and files that have the same.
"""

from django.db import models

from leaderboard.models.fields import FiguresDecoder
from leaderboard.models.packing import FORMAT
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import TaskVersion


class Output(models.Model):
    """A submission's lines, as one version of its task aligned them. It exists once scored."""

    version = models.ForeignKey(TaskVersion, models.CASCADE, related_name="outputs")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="outputs")
    # Of the arrays behind its results.
    format = models.PositiveSmallIntegerField(default=FORMAT)
    # The stored file of its lines. One of the first release has none until it is read again.
    lines_digest = models.CharField(max_length=64, blank=True)
    # How its file was read, as pairs of a name and a text.
    reading = models.JSONField(default=list)
    # The most similar earlier output of another team, and the share of lines in common.
    resembles = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    resemblance = models.FloatField(null=True)
    # Last, since SQLite reads a row from its start.
    sketch = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "submission"], name="one_output")]

    def __str__(self) -> str:
        return f"{self.submission} in {self.version}"


class Measurement(models.Model):
    """One metric on some lines. Its key is a digest of all that the statistics depend on."""

    key = models.CharField(max_length=64, unique=True)
    # When it was first seen that no result has it.
    unused_since = models.DateTimeField(null=True)
    # The metric's tables and curves.
    explanations = models.JSONField(default=list, decoder=FiguresDecoder)

    def __str__(self) -> str:
        return self.key


class Result(models.Model):
    """One metric on one output."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    output = models.ForeignKey(Output, models.CASCADE, related_name="results", db_index=False)
    metric = models.CharField(max_length=300)
    status = models.CharField(max_length=10, choices=Status)
    # Once it is done.
    measurement = models.ForeignKey(Measurement, models.PROTECT, null=True, related_name="results")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["output", "metric"], name="one_result")]

    def __str__(self) -> str:
        return f"{self.metric}: {self.status}"


class SegmentStatistics(models.Model):
    """A measurement's rows for each segment. After these, nothing scores the text again."""

    measurement = models.ForeignKey(
        Measurement, models.CASCADE, related_name="statistics", db_index=False
    )
    # The name of a single reference, or empty for all together.
    reference = models.CharField(max_length=300, blank=True)
    # It names the release that scored them.
    signature = models.TextField()
    # For each segment its errors, as start, end and severity, if the metric marks any.
    spans = models.JSONField(null=True)
    segments = models.BinaryField()
    rows = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["measurement", "reference"], name="statistics_once")
        ]

    def __str__(self) -> str:
        return self.signature


class SubsetScore(models.Model):
    """A measurement's score on one subset of the test set, with its interval and resamples."""

    measurement = models.ForeignKey(
        Measurement, models.CASCADE, related_name="scores", db_index=False
    )
    # A digest of the subset's rows, and of how they are resampled.
    design = models.CharField(max_length=32)
    value = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    # The jackknife's replicates, if there are any, follow them.
    resamples = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["measurement", "design"], name="score_once")]

    def __str__(self) -> str:
        return str(self.value)


class TestedPairs(models.Model):
    """The tests of one score against some earlier ones, with which it has shared a board."""

    score = models.ForeignKey(SubsetScore, models.CASCADE, related_name="+")
    # The test, with its number of trials if that is a setting.
    test = models.CharField(max_length=40)
    # The other scores' ids, and a `PAIR` for each.
    rivals = models.BinaryField()
    pairs = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.test} of score {self.score_id}"
