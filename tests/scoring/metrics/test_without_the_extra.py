"""Nothing but a network that has a segment to score needs torch."""

import subprocess
import sys

import pytest

from tests import needs

HEAVY = ("torch", "transformers", "huggingface_hub")
REFERENCE = needs.DEMO / "de-en" / "reference.txt"


def python(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, cwd=needs.ROOT)


@pytest.mark.parametrize("name", ["comet", "cometkiwi", "xcomet", "metricx", "bertscore"])
def test_naming_a_network_says_what_to_install(name):
    arguments = ["score", "-r", REFERENCE, "--source", REFERENCE.with_name("source.txt")]
    arguments += ["-l", "en", "-m", f"bleu,{name}", REFERENCE]
    result = python(f"""
import sys
sys.modules.update(dict.fromkeys({HEAVY}))
sys.argv[1:] = {list(map(str, arguments))}
from scoring.cli import main
main()
""")
    assert result.returncode == 2
    assert f"mtscore: {name}: It needs the extra neural" in result.stderr
    assert "pip install '.[neural]'" in result.stderr


def test_describing_every_metric_imports_no_torch():
    result = python(f"""
import sys, django, scoring
from leaderboard.celery import app
django.setup()
import leaderboard.urls, leaderboard.operations.workers
from leaderboard.tasks.offers import WITHOUT_MODELS, offers
scorer = scoring.Scorer([["a"]], list(offers()), "de", source=["b"], runtime=WITHOUT_MODELS)
print([metric.describe().title for metric in scorer.metrics.values()])
print([name for name in {HEAVY} if name in sys.modules])
""")
    titles = ["COMET", "CometKiwi", "XCOMET", "MetricX", "BERTScore"]
    assert result.stdout.splitlines() == [str(titles), "[]"], result.stderr
