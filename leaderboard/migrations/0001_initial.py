import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import leaderboard.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("to", models.TextField()),
                ("subject", models.TextField()),
                ("body", models.TextField()),
            ],
            options={
                "verbose_name_plural": "outbox",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                (
                    "slug",
                    models.SlugField(help_text="Part of every address, as in wmt27.", unique=True),
                ),
                (
                    "summary",
                    models.CharField(
                        blank=True, help_text="One line for the front page.", max_length=300
                    ),
                ),
                (
                    "description",
                    models.TextField(blank=True, help_text="Markdown. HTML is shown as text."),
                ),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("draft", "Draft: organizers only"),
                            ("invited", "By invitation"),
                            ("public", "Public"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "anonymous",
                    models.BooleanField(
                        default=True,
                        help_text="Boards hide the names of teams and systems, except baselines.",
                    ),
                ),
                (
                    "approve_teams",
                    models.BooleanField(
                        default=False,
                        help_text="A new team can submit only once an organizer approves it.",
                    ),
                ),
                (
                    "terms",
                    models.TextField(
                        blank=True,
                        help_text="To accept before downloading data, and again after a change. Markdown.",
                    ),
                ),
                (
                    "overall_method",
                    models.CharField(
                        choices=[
                            ("arithmetic", "arithmetic mean"),
                            ("geometric", "geometric mean"),
                            ("harmonic", "harmonic mean"),
                            ("rank", "mean rank"),
                        ],
                        default="arithmetic",
                        help_text="How tasks are combined. Scores without a common scale use the mean rank.",
                        max_length=12,
                    ),
                ),
                (
                    "created",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "revision",
                    models.CharField(
                        default=leaderboard.models.fields.random_key, editable=False, max_length=10
                    ),
                ),
                (
                    "organizers",
                    models.ManyToManyField(related_name="organized", to=settings.AUTH_USER_MODEL),
                ),
            ],
            options={
                "ordering": ["-created"],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("who", models.CharField(max_length=150)),
                ("action", models.CharField(max_length=100)),
                ("subject", models.TextField()),
                ("changes", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit log",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("terms_digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acceptances",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=100)),
                ("slug", models.SlugField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("development", "Development"),
                            ("evaluation", "Evaluation"),
                            ("post-evaluation", "Post-evaluation"),
                        ],
                        default="evaluation",
                        help_text="Each phase has a board of its own. The evaluation's is the official one.",
                        max_length=20,
                    ),
                ),
                (
                    "opens",
                    models.DateTimeField(
                        help_text="The source can be downloaded from the first opening."
                    ),
                ),
                (
                    "closes",
                    models.DateTimeField(
                        blank=True,
                        help_text="An upload received by then counts. Empty: no deadline.",
                        null=True,
                    ),
                ),
                (
                    "daily_quota",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="For each team and task, in one AoE day. Empty: no limit.",
                        null=True,
                    ),
                ),
                (
                    "total_quota",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="For each team and task. Withdrawn submissions count.",
                        null=True,
                    ),
                ),
                (
                    "shows",
                    models.CharField(
                        choices=[
                            ("everything", "Everything: the board is public"),
                            ("own", "Own scores only"),
                            ("validation", "Validation only: no scores"),
                        ],
                        default="own",
                        help_text="What teams and visitors see until a task's results are published.",
                        max_length=12,
                    ),
                ),
                (
                    "test_label",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("closed", "Closed test (on training data)"),
                            ("open", "Open test (on unseen data)"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phases",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["opens", "id"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("slug", models.SlugField(help_text="Part of its address, as in en-de.")),
                (
                    "description",
                    models.TextField(blank=True, help_text="Markdown. HTML is shown as text."),
                ),
                (
                    "test_label",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("closed", "Closed test (on training data)"),
                            ("open", "Open test (on unseen data)"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("translation", "Translation, or any other text"),
                            ("classification", "Classification"),
                            ("detection", "Detection: binary gold, numeric output"),
                            ("regression", "Regression"),
                        ],
                        default="translation",
                        max_length=20,
                    ),
                ),
                (
                    "source_language",
                    models.CharField(blank=True, help_text="A code, such as en.", max_length=20),
                ),
                (
                    "target_language",
                    models.CharField(
                        blank=True,
                        help_text="It picks the tokenizer: ja, zh and ko need their own.",
                        max_length=20,
                    ),
                ),
                ("files", models.JSONField(default=list, editable=False)),
                ("metrics", models.JSONField(blank=True, default=list)),
                (
                    "tokenize",
                    models.CharField(
                        blank=True,
                        help_text="Empty: by language. Or 13a, intl, zh, ja-mecab, ko-mecab, char, none, or spm:model=FILE with that file among the further files.",
                        max_length=200,
                        verbose_name="tokenizer",
                    ),
                ),
                ("lowercase", models.BooleanField(default=False, help_text="Ignore letter case.")),
                (
                    "nfc",
                    models.BooleanField(
                        default=False,
                        help_text="Bring all text to normal form C first.",
                        verbose_name="normalize Unicode",
                    ),
                ),
                ("labels", models.JSONField(blank=True, default=list)),
                (
                    "public_part",
                    models.CharField(
                        blank=True,
                        help_text="Until results are published, scores come from this part alone: a share drawn in secret, as in 30%, or a subset, as in split=public.",
                        max_length=100,
                    ),
                ),
                (
                    "final_part",
                    models.CharField(
                        choices=[
                            ("rest", "The rest of the test set"),
                            ("whole", "The whole test set"),
                        ],
                        default="rest",
                        help_text="What the final ranking uses, if there is a public part.",
                        max_length=10,
                    ),
                ),
                (
                    "split_seed",
                    models.PositiveBigIntegerField(
                        default=leaderboard.models.fields.random_seed, editable=False
                    ),
                ),
                (
                    "test",
                    models.CharField(
                        choices=[
                            ("bootstrap", "Paired bootstrap"),
                            ("randomization", "Approximate randomization"),
                            ("paired-t", "Paired t test"),
                            ("wilcoxon", "Wilcoxon signed-rank test"),
                            ("sign", "Sign test"),
                            ("mcnemar", "McNemar's test"),
                            ("student-t", "Student's t test"),
                            ("welch-t", "Welch's t test"),
                            ("mann-whitney", "Mann-Whitney U test"),
                            ("f", "F test of variances"),
                        ],
                        default="bootstrap",
                        max_length=20,
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        choices=[
                            ("auto", "Document, if there are 50 or more"),
                            ("segment", "Segment"),
                            ("document", "Document"),
                        ],
                        default="auto",
                        help_text="Segments of one document are not independent.",
                        max_length=10,
                    ),
                ),
                (
                    "samples",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Empty: 1,000 resamples, or 10,000 trials of randomization.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(100000)],
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=12345)),
                (
                    "alpha",
                    models.FloatField(
                        default=0.05,
                        validators=[
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                        verbose_name="level (α)",
                    ),
                ),
                (
                    "correction",
                    models.CharField(
                        choices=[
                            ("holm", "Holm's correction"),
                            ("bonferroni", "Bonferroni's correction"),
                            ("bh", "Benjamini-Hochberg correction"),
                            ("none", "No correction"),
                        ],
                        default="holm",
                        max_length=12,
                    ),
                ),
                (
                    "ranked_by",
                    models.CharField(
                        blank=True,
                        help_text="Empty: the first metric. Or human, a criterion or an outside metric, once shown.",
                        max_length=100,
                    ),
                ),
                (
                    "in_overall",
                    models.BooleanField(default=True, verbose_name="counts in the overall ranking"),
                ),
                (
                    "standardize",
                    models.BooleanField(
                        default=False, help_text="Rank by each annotator's z-scores."
                    ),
                ),
                (
                    "human_test",
                    models.CharField(
                        choices=[
                            ("auto", "Wilcoxon if systems share their segments, else Mann-Whitney"),
                            ("wilcoxon", "Wilcoxon signed-rank"),
                            ("mann-whitney", "Mann-Whitney U"),
                        ],
                        default="auto",
                        max_length=20,
                    ),
                ),
                (
                    "human_two_sided",
                    models.BooleanField(default=False, help_text="WMT's tests are one-sided."),
                ),
                (
                    "human_correction",
                    models.CharField(
                        choices=[
                            ("holm", "Holm's correction"),
                            ("bonferroni", "Bonferroni's correction"),
                            ("bh", "Benjamini-Hochberg correction"),
                            ("none", "No correction"),
                        ],
                        default="none",
                        max_length=12,
                    ),
                ),
                (
                    "closed",
                    models.BooleanField(
                        default=False, help_text="Take no submissions, whatever the phase."
                    ),
                ),
                (
                    "results_published",
                    models.BooleanField(
                        default=False,
                        help_text="Everyone sees the final board. Teams are told by mail.",
                    ),
                ),
                (
                    "human_published",
                    models.BooleanField(default=False, verbose_name="human results published"),
                ),
                (
                    "references_released",
                    models.BooleanField(
                        default=False,
                        help_text="Participants may download them, and see segment-level results.",
                    ),
                ),
                (
                    "outputs_released",
                    models.BooleanField(
                        default=False,
                        help_text="Participants may download the outputs on the board.",
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        default=leaderboard.models.fields.random_key,
                        editable=False,
                        max_length=10,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                ("by_organizer", models.BooleanField(default=False, editable=False)),
                (
                    "received",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("file_name", models.CharField(editable=False, max_length=255)),
                ("digest", models.CharField(editable=False, max_length=64)),
                ("member", models.TextField(blank=True, editable=False)),
                ("system", models.TextField(blank=True, editable=False)),
                ("text_digest", models.CharField(editable=False, max_length=64)),
                ("request_key", models.CharField(blank=True, editable=False, max_length=64)),
                ("warnings", models.JSONField(default=list, editable=False)),
                ("name", models.CharField(max_length=100, verbose_name="system name")),
                (
                    "description",
                    models.TextField(
                        blank=True,
                        help_text="How it works, for the findings paper.",
                        max_length=10000,
                    ),
                ),
                (
                    "system_type",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("rule-based", "Rule-based"),
                            ("statistical", "Statistical"),
                            ("neural", "Neural"),
                            ("llm", "LLM"),
                            ("online", "Online"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "constrained",
                    models.BooleanField(
                        default=False, help_text="It uses only the permitted data."
                    ),
                ),
                (
                    "primary",
                    models.BooleanField(
                        default=False,
                        help_text="The team's official entry; the others are contrastive. With none, the latest is.",
                    ),
                ),
                ("answers", models.JSONField(default=dict, editable=False)),
                (
                    "baseline",
                    models.BooleanField(
                        default=False, help_text="Named, and on every phase's board."
                    ),
                ),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "disqualified",
                    models.CharField(
                        blank=True,
                        help_text="A reason takes it off the boards, and is shown and mailed to its team.",
                        max_length=300,
                        verbose_name="disqualified because",
                    ),
                ),
                ("refunded", models.BooleanField(default=False, editable=False)),
                (
                    "phase",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty: the task's evaluation phase.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="submissions",
                        to="leaderboard.phase",
                    ),
                ),
                (
                    "uploader",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="leaderboard.task",
                    ),
                ),
            ],
            options={
                "ordering": ["-received", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("score", "Score"),
                            ("pair", "Pair report"),
                            ("correlation", "Correlation"),
                            ("preview", "Preview of judgments"),
                            ("judgments", "Judgments"),
                            ("mail", "Mail"),
                            ("import", "Campaign import"),
                            ("freeze", "Freeze"),
                            ("package", "Findings package"),
                            ("archive", "Static archive"),
                        ],
                        max_length=12,
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                ("key", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Upload"), (1, "Awaited"), (2, "Bulk")], default=1
                    ),
                ),
                ("slot", models.PositiveSmallIntegerField(null=True, unique=True)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("strikes", models.PositiveSmallIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                ("started", models.DateTimeField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("progress", models.PositiveSmallIntegerField(default=0)),
                ("message", models.TextField(blank=True)),
                ("position", models.PositiveIntegerField(null=True)),
                ("format", models.PositiveSmallIntegerField(default=1)),
                ("resemblance", models.FloatField(null=True)),
                ("sketch", models.BinaryField(default=b"")),
                ("result", models.JSONField(default=dict)),
                (
                    "campaign",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="leaderboard.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "resembles",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="leaderboard.submission",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="leaderboard.submission",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="leaderboard.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="phase",
            name="tasks",
            field=models.ManyToManyField(
                blank=True,
                help_text="Choose none for all tasks.",
                related_name="+",
                to="leaderboard.task",
            ),
        ),
        migrations.CreateModel(
            name="JudgmentFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(editable=False, max_length=255)),
                ("digest", models.CharField(editable=False, max_length=64)),
                (
                    "holds",
                    models.CharField(
                        choices=[
                            ("human", "Human judgments"),
                            ("higher", "An outside metric on which higher is better, as COMET"),
                            ("lower", "An outside metric on which lower is better, as MetricX"),
                        ],
                        default="human",
                        max_length=10,
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="The metric's name, or the criterion if the file names none. Files with the same criterion are pooled.",
                        max_length=60,
                    ),
                ),
                ("columns", models.JSONField(default=dict, editable=False)),
                (
                    "first_segment",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=[(0, "0"), (1, "1")],
                        null=True,
                        verbose_name="segment numbers start at",
                    ),
                ),
                ("names", models.JSONField(default=dict, editable=False)),
                ("applied", models.JSONField(default=dict, editable=False)),
                ("report", models.JSONField(default=dict, editable=False)),
                (
                    "created",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "run",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="leaderboard.run",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgment_files",
                        to="leaderboard.task",
                    ),
                ),
            ],
            options={
                "verbose_name": "judgments or outside metric",
                "verbose_name_plural": "judgments and outside metrics",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TaskVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "key",
                    models.CharField(default=leaderboard.models.fields.random_key, max_length=10),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("published", "Published"),
                            ("retired", "Retired"),
                        ],
                        max_length=10,
                    ),
                ),
                ("publish_when_scored", models.BooleanField(default=False)),
                ("spec", models.JSONField()),
                ("facts", models.JSONField()),
                ("scored", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="leaderboard.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="leaderboard.taskversion",
            ),
        ),
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(default=leaderboard.models.fields.random_key, max_length=10),
                ),
                ("metric", models.CharField(max_length=300)),
                ("view", models.CharField(blank=True, max_length=300)),
                ("is_human", models.BooleanField()),
                ("format", models.PositiveSmallIntegerField(default=1)),
                ("facts", models.JSONField()),
                ("results", models.BinaryField()),
                ("segments", models.BinaryField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="columns",
                        to="leaderboard.taskversion",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("affiliation", models.CharField(blank=True, max_length=200)),
                ("approved", models.BooleanField(default=True)),
                (
                    "alias",
                    models.CharField(
                        default=leaderboard.models.fields.random_key, editable=False, max_length=10
                    ),
                ),
                (
                    "created",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="teams",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="submission",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="submissions",
                to="leaderboard.team",
            ),
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="leaderboard.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="leaderboard.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                (
                    "secret",
                    models.CharField(
                        default=leaderboard.models.fields.random_secret,
                        editable=False,
                        max_length=40,
                        unique=True,
                    ),
                ),
                (
                    "accepted_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="leaderboard.campaign",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="leaderboard.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Allowance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "until",
                    models.DateTimeField(
                        blank=True, help_text="The team's own deadline.", null=True
                    ),
                ),
                (
                    "extra_quota",
                    models.PositiveIntegerField(
                        default=0, help_text="Added to the daily and the total quota of each task."
                    ),
                ),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="allowances",
                        to="leaderboard.phase",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="allowances",
                        to="leaderboard.team",
                    ),
                ),
            ],
            options={
                "verbose_name": "extension",
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="To tell your tokens apart, as in laptop.", max_length=100
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=100)),
                ("slug", models.SlugField()),
                ("body", models.TextField(help_text="Markdown. HTML is shown as text.")),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "slug"), name="page_slug")
                ],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "text",
                    models.CharField(help_text="Asked with every submission.", max_length=200),
                ),
                ("slug", models.SlugField(help_text="Its name in the API and in exports.")),
                (
                    "choices",
                    models.TextField(
                        blank=True, help_text="One on each line. Empty: a free answer."
                    ),
                ),
                ("required", models.BooleanField(default=False)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "slug"), name="question_slug")
                ],
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("view", models.CharField(blank=True, max_length=300)),
                ("metric", models.CharField(max_length=300)),
                ("value", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("pairs", models.BinaryField()),
                ("resamples", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="leaderboard.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "view", "metric"), name="one_score")
                ],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.CharField(max_length=64)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="leaderboard.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "number"), name="one_snapshot")
                ],
            },
        ),
        migrations.CreateModel(
            name="Statistics",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=300)),
                ("reference", models.CharField(blank=True, max_length=300)),
                ("signature", models.TextField()),
                ("segments", models.BinaryField()),
                ("rows", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="statistics",
                        to="leaderboard.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "metric", "reference"), name="one_statistics"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("campaign", "slug"), name="task_slug"),
        ),
        migrations.AddConstraint(
            model_name="phase",
            constraint=models.UniqueConstraint(fields=("campaign", "slug"), name="phase_slug"),
        ),
        migrations.AddConstraint(
            model_name="taskversion",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="version_number"),
        ),
        migrations.AddConstraint(
            model_name="taskversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "retired"), _negated=True),
                fields=("task", "state"),
                name="version_state",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["status", "priority", "id"], name="leaderboard_status_12102a_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["kind", "finished"], name="leaderboard_kind_69b82c_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True), fields=("key",), name="one_report"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("version", "submission"), name="scored_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("version", "position"), name="one_position"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(
                models.F("campaign"),
                django.db.models.functions.text.Lower("name"),
                name="team_name",
                violation_error_message="This campaign already has a team of that name.",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["task", "team"], name="leaderboard_task_id_c6d66f_idx"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("request_key", ""), _negated=True),
                fields=("task", "team", "request_key"),
                name="one_for_each_request",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("campaign", "user"), name="one_team_each"),
        ),
        migrations.AddConstraint(
            model_name="allowance",
            constraint=models.UniqueConstraint(fields=("team", "phase"), name="one_allowance"),
        ),
    ]
