"""The names by which people mean one of a task's metrics."""

from collections.abc import Sequence

from leaderboard.models import TaskVersion
from leaderboard.tasks.facts import descriptions
from leaderboard.tasks.offers import is_learned
from scoring.metrics.specs import metric_name


def find_metric(name: str, specs: Sequence[str]) -> str:
    """The one that a name means, in any letter case; empty if there is none.

    A neural metric's name alone will do, since a tick adds it with its model and options.
    """
    if name in specs:
        return name
    wanted = name.casefold()
    matches = [spec for spec in specs if spec.casefold() == wanted]
    matches += [spec for spec in specs if metric_name(spec) == wanted and is_learned(spec)]
    return next(iter(matches), "")


def computes(version: TaskVersion, name: str) -> bool:
    """Whether one of the version's own metrics goes by that name, and so takes its column."""
    own = descriptions(version)
    names = [*own, *(metric.title for metric in own.values())]
    return name.casefold() in map(str.casefold, names)
