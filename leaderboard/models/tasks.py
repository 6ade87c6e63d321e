"""A task, and the versions of its files and settings."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import capfirst

from leaderboard.models.campaigns import Campaign
from leaderboard.models.fields import MARKDOWN, TestLabel, random_key, random_seed
from scoring.readers.options import INPUT_FORMATS
from scoring.significance.procedure import CORRECTIONS, DEFAULT_SEED, TESTS

KINDS = {
    "translation": "Translation, or any other text",
    "classification": "Classification",
    "multilabel": "Classification with a set of labels for each item",
    "tagging": "Tagging: a label for each word",
    "detection": "Detection: binary gold, numeric output",
    "regression": "Regression",
}
_CORRECTIONS = {name: capfirst(title.removeprefix("the ")) for name, title in CORRECTIONS.items()}


class Task(models.Model):
    # A change to one of these makes a new version.
    SCORING_FIELDS = (
        "kind",
        "source_language",
        "target_language",
        "metrics",
        "tokenize",
        "lowercase",
        "nfc",
        "labels",
        "test",
        "unit",
        "samples",
        "seed",
        "public_part",
        "final_part",
        "split_seed",
        "files",
        "source_columns",
        "keeps_file_order",
        "columns",
        "input_format",
        "header",
        "unlabelled",
    )
    HUMAN_FIELDS = ("standardize", "human_test", "human_two_sided")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks")
    title = models.CharField(max_length=200)
    slug = models.SlugField(help_text="Part of its address, as in en-de.")
    description = models.TextField(blank=True, help_text=MARKDOWN)
    test_label = models.CharField(max_length=10, choices=TestLabel, blank=True)

    kind = models.CharField(max_length=20, choices=KINDS, default="translation")
    source_language = models.CharField(max_length=20, blank=True, help_text="A code, such as en.")
    target_language = models.CharField(
        max_length=20, blank=True, help_text="It picks the tokenizer: ja, zh and ko need their own."
    )
    # Each is {"role", "name", "digest"}.
    files = models.JSONField(default=list, editable=False)
    # By role, the headings or numbers of a table's columns, where the rules cannot find them.
    columns = models.JSONField(default=dict, editable=False)
    input_format = models.CharField(
        "format",
        max_length=10,
        choices=INPUT_FORMATS,
        blank=True,
        help_text="Of the references and all outputs. Empty: each file's own, by the rules.",
    )
    header = models.BooleanField(
        "first row",
        null=True,
        blank=True,
        choices=[(None, "By the rules"), (True, "A header"), (False, "An item")],
        help_text="Of a table of references.",
    )
    unlabelled = models.CharField(
        "unlabelled mark",
        max_length=100,
        blank=True,
        help_text="Gold items or words with this label, such as -, are not scored.",
    )
    # Those of a source table that participants may download.
    source_columns = models.JSONField(default=list, blank=True)
    # Its teams already have the source in the order of the files, which therefore stays public.
    keeps_file_order = models.BooleanField(default=False, editable=False)
    metrics = models.JSONField(default=list, blank=True)
    tokenize = models.CharField(
        "tokenizer",
        max_length=200,
        blank=True,
        help_text="Empty: by language. Or 13a, intl, zh, ja-mecab, ko-mecab, char, none, or"
        " spm:model=FILE with that file among the further files.",
    )
    lowercase = models.BooleanField(default=False, help_text="Ignore letter case.")
    nfc = models.BooleanField(
        "normalize Unicode", default=False, help_text="Bring all text to normal form C first."
    )
    labels = models.JSONField(default=list, blank=True)
    public_part = models.CharField(
        max_length=100,
        blank=True,
        help_text="Until results are published, scores come from this part alone: a share drawn"
        " in secret, as in 30%, or a subset, as in split=public.",
    )
    final_part = models.CharField(
        max_length=10,
        choices={"rest": "The rest of the test set", "whole": "The whole test set"},
        default="rest",
        help_text="What the final ranking uses, if there is a public part.",
    )
    split_seed = models.PositiveBigIntegerField(default=random_seed, editable=False)

    test = models.CharField(
        max_length=20,
        choices={name: capfirst(info.title) for name, info in TESTS.items()},
        default="bootstrap",
    )
    unit = models.CharField(
        max_length=10,
        choices={
            "auto": "Document, if there are 50 or more",
            "segment": "Segment",
            "document": "Document",
        },
        default="auto",
        help_text="Segments of one document are not independent.",
    )
    samples = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(100_000)],
        help_text="Empty: 1,000 resamples, or 10,000 trials of randomization.",
    )
    seed = models.PositiveIntegerField(default=DEFAULT_SEED)
    alpha = models.FloatField(
        "level (α)", default=0.05, validators=[MinValueValidator(1e-6), MaxValueValidator(0.5)]
    )
    correction = models.CharField(max_length=12, choices=_CORRECTIONS, default="holm")
    ranked_by = models.CharField(
        max_length=100,
        blank=True,
        help_text="Empty: the first metric. Or human, a criterion or an outside metric, once"
        " shown.",
    )
    in_overall = models.BooleanField("counts in the overall ranking", default=True)

    standardize = models.BooleanField(default=False, help_text="Rank by each annotator's z-scores.")
    human_test = models.CharField(
        max_length=20,
        choices={
            "auto": "Wilcoxon if systems share their segments, else Mann-Whitney",
            "wilcoxon": "Wilcoxon signed-rank",
            "mann-whitney": "Mann-Whitney U",
        },
        default="auto",
    )
    human_two_sided = models.BooleanField(default=False, help_text="WMT's tests are one-sided.")
    human_correction = models.CharField(max_length=12, choices=_CORRECTIONS, default="none")

    closed = models.BooleanField(
        default=False, help_text="Take no submissions, whatever the phase."
    )
    results_published = models.BooleanField(
        default=False, help_text="Everyone sees the final board. Teams are told by mail."
    )
    human_published = models.BooleanField("human results published", default=False)
    references_released = models.BooleanField(
        default=False, help_text="Participants may download them, and see segment-level results."
    )
    outputs_released = models.BooleanField(
        default=False, help_text="Participants may download the outputs on the board."
    )
    # Others could see a release. If it is undone, what they downloaded is still out.
    was_released = models.BooleanField(default=False, editable=False)
    # The number of its newest version, even a discarded one, so that none is used twice.
    last_version = models.PositiveIntegerField(default=0, editable=False)
    # Replaced on every change that its pages may show; see `revisions.py`.
    revision = models.CharField(max_length=10, default=random_key, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "slug"], name="task_slug")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("board", args=[self.campaign.slug, self.slug])

    @property
    def is_released(self) -> bool:
        """Whether teams could have copied its references, or each other's outputs."""
        return self.references_released or self.outputs_released or self.was_released


class TaskVersion(models.Model):
    """A task's files and scoring settings at one time. A board never mixes two."""

    class State(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        RETIRED = "retired"

    task = models.ForeignKey(Task, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    key = models.CharField(max_length=10, default=random_key)
    state = models.CharField(max_length=10, choices=State)
    publish_when_scored = models.BooleanField(default=False)
    # The task's SCORING_FIELDS.
    spec = models.JSONField()
    # What pages need to know of the test set and metrics, without reading or building them.
    facts = models.JSONField()
    # Part of its results' keys. "Score again" draws a new one, so that none is reused.
    salt = models.CharField(max_length=10, blank=True)
    # When it was first seen to be retired.
    unused_since = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "number"], name="version_number"),
            models.UniqueConstraint(
                fields=["task", "state"], condition=~models.Q(state="retired"), name="version_state"
            ),
        ]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def is_reread(self) -> bool:
        """False for a version of an earlier release, until a worker has read its files again."""
        return "reading" in self.facts or "unsettled" in self.facts

    @property
    def unsettled(self) -> dict[str, Any]:
        """What today's rules refuse or read differently, and why.

        That is the `test_set`, or `outputs` by their submissions' keys.
        """
        return {"test_set": "", "outputs": {}, **self.facts.get("unsettled", {})}

    @property
    def is_unsettled(self) -> bool:
        return any(self.unsettled.values())
