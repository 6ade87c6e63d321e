"""Compute how well the metrics agree with people. It resamples, so a worker does it."""

from dataclasses import asdict
from typing import Any

from leaderboard.models import TaskVersion
from leaderboard.results.evidence import stored_scores
from leaderboard.results.imported import stored_columns
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.human.correlation import correlate


def compute_agreement(version: TaskVersion, arguments: dict[str, Any]) -> dict[str, Any]:
    """The report that `correlations.py` asks for, with submission ids as the systems' names."""
    columns = {column.key: column for column in stored_columns(version)}
    column = columns.get(arguments["column"])
    if column is None:
        raise InputError("The judgments have just changed. Load the page again.")
    scores = stored_scores(version, arguments["submissions"])
    agreement = correlate(
        column.human_scores(),
        {str(submission): by_metric for submission, by_metric in scores.items()},
        leave_out=list(map(str, arguments["without"])),
        judged_only=arguments["judged_only"],
        rows=load_settled(version).subsets[""].rows,
    )
    return asdict(agreement)
