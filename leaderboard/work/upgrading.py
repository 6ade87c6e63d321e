"""The part of an upgrade that needs a task's files, which a migration cannot read."""

from leaderboard.models import Run, TaskVersion
from leaderboard.queries.facts import version_facts
from leaderboard.queries.testsets import materials
from leaderboard.services import queue


def refresh(run: Run) -> None:
    """Work out a stored version's facts again. Its signatures stay as they were scored."""
    version = run.version
    assert version is not None
    facts = version_facts(materials(version.spec)) | {"metrics": version.facts["metrics"]}
    with queue.finishing(run):
        TaskVersion.objects.filter(pk=version.pk).update(facts=facts)
