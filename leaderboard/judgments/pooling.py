"""Pool files of human judgments, in which one system may go by several names."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.judgments.matching import Names
from leaderboard.results.imported import HUMAN_PREFIX
from scoring.human.names import short_names
from scoring.human.pooling import human_scores
from scoring.human.scores import HumanScores
from scoring.readers.judgments import Judgments

# A submission's id, or a judged name that has no submission. Columns store their systems so.
type System = int | str


@dataclass(frozen=True, eq=False)
class Criterion:
    """The pooled scores on one criterion, and the system that each of their rows is of."""

    scores: HumanScores
    systems: list[System]

    @property
    def metric(self) -> str:
        return HUMAN_PREFIX + self.scores.criterion


def pool(files: Sequence[tuple[Judgments, Names]], standardize: bool = False) -> list[Criterion]:
    """Each criterion's scores, from files with their names' submissions."""
    if not files:
        return []
    # `scoring` tells systems apart by text. Numbering them keeps the id 3 apart from the name "3".
    labels: dict[System, str] = {}
    labelled_files = []
    for judgments, names in files:
        short = short_names(names)
        renaming = {}
        for name, submission_id in names.items():
            system = submission_id or short[name]
            renaming[name] = labels.setdefault(system, str(len(labels)))
        labelled_files.append((judgments, renaming))
    systems = {label: system for system, label in labels.items()}
    return [
        Criterion(scores, [systems[label] for label in scores.systems])
        for scores in human_scores(labelled_files, standardize)
    ]
