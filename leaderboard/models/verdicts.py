"""What the neural metrics keep between jobs."""

from django.db import models
from django.utils import timezone

from leaderboard.models.tasks import Task


class PinnedModel(models.Model):
    """The revision of a model that scored a task's first output. All others get it too."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="pinned_models", db_index=False)
    # That of its versions. "Score again" draws a new one, and so pins anew.
    salt = models.CharField(max_length=10, blank=True)
    # The metric with its model, as the site offers them.
    offer = models.CharField(max_length=400)
    # By option, such as model and tokenizer.
    revisions = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "salt", "offer"], name="one_pin")]

    def __str__(self) -> str:
        return self.offer


class CachedVerdict(models.Model):
    """A model's score of one segment, under a digest of the texts and the model.

    It is how a job resumes on any machine, and why a resubmission costs its new lines alone.
    """

    key = models.CharField(max_length=50, primary_key=True)
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.key
