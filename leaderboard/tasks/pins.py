"""A task keeps to the revision of each model that it was first scored with."""

from leaderboard.models import PinnedModel, TaskVersion
from leaderboard.tasks.offers import name_of_offer
from scoring.metrics.learned.networks import NetworkMetric
from scoring.metrics.registry import look_up

# By option, such as model and tokenizer.
Revisions = dict[str, str]


def pinned_options(spec: str) -> set[str]:
    """The options of a metric that name something with a revision."""
    metric, _ = look_up(spec)
    return {*metric.located_by} if issubclass(metric, NetworkMetric) else set()


def pinned_revisions(version: TaskVersion) -> dict[str, Revisions]:
    """The revisions of those of the version's metrics that have been pinned."""
    offers = {spec: offer for spec in version.spec["metrics"] if (offer := name_of_offer(spec))}
    if not offers:
        return {}
    pins = PinnedModel.objects.filter(task=version.task_id, salt=version.salt)
    stored = dict(pins.values_list("offer", "revisions"))
    return {spec: stored[offer] for spec, offer in offers.items() if offer in stored}


def pin(version: TaskVersion, spec: str, revisions: Revisions) -> Revisions:
    """Pin these revisions, unless another worker was first. Returns those that stand."""
    row = PinnedModel(
        task_id=version.task_id,
        salt=version.salt,
        offer=name_of_offer(spec) or "",
        revisions=revisions,
    )
    PinnedModel.objects.bulk_create([row], ignore_conflicts=True)
    return pinned_revisions(version)[spec]
