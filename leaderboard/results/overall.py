"""A campaign's ranking across its tasks."""

from dataclasses import dataclass

from django.http import Http404

from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.results.boards import Board, board
from leaderboard.results.selection import Selection
from scoring.arrays import optional
from scoring.metrics.description import Description
from scoring.significance.overall import Place, fitting_methods, overall_ranking


@dataclass(frozen=True)
class Overall:
    track: str
    method: str
    methods: list[str]
    places: list[Place[str]]
    names: dict[str, str]
    # Each task's board, its primary metric, and the entrants' scores.
    tasks: list[tuple[Board, Description, dict[str, float | None]]]


def overall(in_campaign: CampaignAccess, selection: Selection) -> Overall:
    """Teams enter with their primary submissions; each baseline enters under its own name."""
    tasks, names = [], {}
    for access in each_task(in_campaign):
        if not access.task.in_overall:
            continue
        ranked = board(access, Selection(track=selection.track))
        scores = {}
        for entry, value in zip(ranked.entries, ranked.ranked_column.figures()[:, 0], strict=True):
            entrant = f"baseline {entry.name}" if entry.baseline else f"team {entry.team_id}"
            names[entrant] = f"{entry.name} (baseline)" if entry.baseline else entry.team
            scores[entrant] = optional(value)
        if scores:
            tasks.append((ranked, ranked.metrics[ranked.metric], scores))
    methods = fitting_methods([metric for _, metric, _ in tasks])
    if selection.method and selection.method not in methods:
        raise Http404("These tasks cannot be combined in that way.")
    preferred = selection.method or in_campaign.campaign.overall_method
    method = preferred if preferred in methods else methods[0]
    places = overall_ranking([(metric, scores) for _, metric, scores in tasks], method)
    return Overall(selection.track, method, methods, places, names, tasks)
