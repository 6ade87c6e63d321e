"""Add the kinds for label sets and tags, and the settings that say how files are read."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0004_judgment_weights"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="columns",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="task",
            name="header",
            field=models.BooleanField(
                blank=True,
                choices=[(None, "By the rules"), (True, "A header"), (False, "An item")],
                help_text="Of a table of references.",
                null=True,
                verbose_name="first row",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="input_format",
            field=models.CharField(
                blank=True,
                choices=[
                    ("plain", "Plain text"),
                    ("csv", "CSV"),
                    ("tsv", "TSV"),
                    ("jsonl", "JSON Lines or JSON"),
                    ("kaldi", "Kaldi: an id, then the words"),
                    ("trn", "sclite: the words, then (an id)"),
                    ("xml", "WMT XML"),
                    ("sgml", "NIST SGML"),
                ],
                help_text="Of the references and all outputs. Empty: each file's own, by the rules.",
                max_length=10,
                verbose_name="format",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="unlabelled",
            field=models.CharField(
                blank=True,
                help_text="Gold items or words with this label, such as -, are not scored.",
                max_length=100,
                verbose_name="unlabelled mark",
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="kind",
            field=models.CharField(
                choices=[
                    ("translation", "Translation, or any other text"),
                    ("classification", "Classification"),
                    ("multilabel", "Classification with a set of labels for each item"),
                    ("tagging", "Tagging: a label for each word"),
                    ("detection", "Detection: binary gold, numeric output"),
                    ("regression", "Regression"),
                ],
                default="translation",
                max_length=20,
            ),
        ),
    ]
