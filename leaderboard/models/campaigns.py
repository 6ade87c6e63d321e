"""A campaign, with its pages, phases and questions."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.fields import MARKDOWN, TestLabel, random_key
from scoring.significance.overall import METHODS


class Campaign(models.Model):
    class Visibility(models.TextChoices):
        DRAFT = "draft", "Draft: organizers only"
        INVITED = "invited", "By invitation"
        PUBLIC = "public", "Public"

    title = models.CharField(max_length=200)
    slug = models.SlugField(unique=True, help_text="Part of every address, as in wmt27.")
    summary = models.CharField(max_length=300, blank=True, help_text="One line for the front page.")
    description = models.TextField(blank=True, help_text=MARKDOWN)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.DRAFT)
    organizers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="organized")
    anonymous = models.BooleanField(
        default=True, help_text="Boards hide the names of teams and systems, except baselines."
    )
    approve_teams = models.BooleanField(
        default=False, help_text="A new team can submit only once an organizer approves it."
    )
    phases_only = models.BooleanField(
        "open in phases only",
        default=False,
        help_text="It is ticked with the first phase, so that deleting the last one opens nothing."
        " Unticked, a campaign without phases is an open leaderboard.",
    )
    terms = models.TextField(
        blank=True,
        help_text="To accept before downloading data, and again after a change. Markdown.",
    )
    overall_method = models.CharField(
        max_length=12,
        choices=METHODS,
        default="arithmetic",
        help_text="How tasks are combined. Scores without a common scale use the mean rank.",
    )
    created = models.DateTimeField(default=timezone.now, editable=False)
    # Replaced on every change to it or to one of its tasks; see `revisions.py`.
    revision = models.CharField(max_length=10, default=random_key, editable=False)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.slug])


class Page(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="pages")
    title = models.CharField(max_length=100)
    slug = models.SlugField()
    body = models.TextField(help_text=MARKDOWN)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "slug"], name="page_slug")]

    def __str__(self) -> str:
        return self.title


class Phase(models.Model):
    class Kind(models.TextChoices):
        DEVELOPMENT = "development"
        EVALUATION = "evaluation"
        POST_EVALUATION = "post-evaluation", "Post-evaluation"

    class Shows(models.TextChoices):
        EVERYTHING = "everything", "Everything: the board is public"
        OWN = "own", "Own scores only"
        VALIDATION = "validation", "Validation only: no scores"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="phases")
    title = models.CharField(max_length=100)
    slug = models.SlugField()
    kind = models.CharField(
        max_length=20,
        choices=Kind,
        default=Kind.EVALUATION,
        help_text="Each phase has a board of its own. The evaluation's is the official one.",
    )
    opens = models.DateTimeField(help_text="The source can be downloaded from the first opening.")
    closes = models.DateTimeField(
        null=True, blank=True, help_text="An upload received by then counts. Empty: no deadline."
    )
    daily_quota = models.PositiveIntegerField(
        null=True, blank=True, help_text="For each team and task, in one AoE day. Empty: no limit."
    )
    total_quota = models.PositiveIntegerField(
        null=True, blank=True, help_text="For each team and task. Withdrawn submissions count."
    )
    shows = models.CharField(
        max_length=12,
        choices=Shows,
        default=Shows.OWN,
        help_text="What teams and visitors see until a task's results are published.",
    )
    test_label = models.CharField(max_length=10, choices=TestLabel, blank=True)
    all_tasks = models.BooleanField(default=True, help_text="Also those that are added later.")
    tasks = models.ManyToManyField("Task", blank=True, related_name="+")

    class Meta:
        ordering = ["opens", "id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "slug"], name="phase_slug")]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValidationError({"closes": "It must close after it opens."})


class Question(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="questions")
    text = models.CharField(max_length=200, help_text="Asked with every submission.")
    slug = models.SlugField(help_text="Its name in the API and in exports.")
    choices = models.TextField(blank=True, help_text="One on each line. Empty: a free answer.")
    required = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "slug"], name="question_slug")]

    def __str__(self) -> str:
        return self.text
