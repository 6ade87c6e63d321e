"""A campaign's ranking across its tasks."""

from dataclasses import dataclass
from typing import NamedTuple

from django.http import Http404

from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.results.boards import Board, board
from leaderboard.results.selection import Selection
from scoring.arrays import optional
from scoring.metrics.description import Description
from scoring.significance.overall import Place, fitting_methods, overall_ranking


class Entrant(NamedTuple):
    """Who is followed across tasks: a team by its id, or a baseline by its name."""

    team_id: int | None = None
    baseline: str | None = None


class TaskScores(NamedTuple):
    """The entrants' scores on the metric that one task's board is ranked by."""

    board: Board
    metric: Description
    scores: dict[Entrant, float | None]


@dataclass(frozen=True)
class Overall:
    """The ranking, with the tasks' scores that it was made from."""

    track: str
    method: str
    # All the methods that fit these tasks.
    methods: list[str]
    places: list[Place[Entrant]]
    names: dict[Entrant, str]
    tasks: list[TaskScores]
    # Those with a score that is still to come or has failed. They have no place until it is there.
    unfinished: set[Entrant]
    # The titles of the tasks that only collect outputs, and so do not count.
    unscored: list[str]


def overall(in_campaign: CampaignAccess, selection: Selection) -> Overall:
    """Rank the teams by their primary submissions, and each baseline under its own name."""
    tasks = []
    names = {}
    unfinished = set()
    unscored = []
    for access in each_task(in_campaign):
        if not access.task.in_overall:
            continue
        ranked = board(access, Selection(track=selection.track))
        if not ranked.metric:
            unscored.append(access.task.title)
            continue
        scores = {}
        column = ranked.ranked_column
        values, lacking = column.figures()[:, 0], column.unfinished
        for row, entry in enumerate(ranked.entries):
            if entry.baseline:
                entrant = Entrant(baseline=entry.name)
                names[entrant] = f"{entry.name} (baseline)"
            else:
                entrant = Entrant(team_id=entry.team_id)
                names[entrant] = entry.team
            scores[entrant] = optional(values[row])
            if row in lacking:
                unfinished.add(entrant)
        if scores:
            tasks.append(TaskScores(ranked, ranked.metrics[ranked.metric], scores))
    methods = fitting_methods([part.metric for part in tasks])
    if selection.method and selection.method not in methods:
        raise Http404("These tasks cannot be combined in that way.")
    preferred = selection.method or in_campaign.campaign.overall_method
    method = preferred if preferred in methods else methods[0]
    return Overall(
        track=selection.track,
        method=method,
        methods=methods,
        places=overall_ranking([(part.metric, part.scores) for part in tasks], method, unfinished),
        names=names,
        tasks=tasks,
        unfinished=unfinished,
        unscored=unscored,
    )
