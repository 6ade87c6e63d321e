"""All that publishing a new version would change: files, settings, boards and human rankings."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.utils.text import capfirst

from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.models import Phase, Task, TaskVersion
from leaderboard.policy.task_access import PUBLIC_PART, TaskAccess
from leaderboard.results.boards import Board, board
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.subsets import visible_subsets
from scoring.human.names import short_names
from scoring.human.ranking import HUMAN
from scoring.metrics.description import Description
from scoring.reports.table import Cell, Column, Range, Table
from scoring.significance.comparison import Comparison


def changes(published: TaskVersion, draft: TaskVersion) -> Table:
    """Each file, setting and fact that differs, as it is and as it would be."""
    before = _described(published)
    after = _described(draft)
    rows: list[list[Cell]] = [
        [name, before.get(name) or "none", after.get(name) or "none"]
        for name in before | after
        if before.get(name, "") != after.get(name, "")
    ]
    return Table("What changes", [Column("What"), Column("Now"), Column("New")], rows)


def _described(version: TaskVersion) -> dict[str, str]:
    spec = version.spec
    facts = version.facts
    files: dict[str, list[str]] = {}
    for file in spec["files"]:
        # Its name may stay while its contents change.
        files.setdefault(file["role"], []).append(f"{file['name']} ({file['digest'][:8]})")
    described: dict[str, Any] = {f"Files: {role}": names for role, names in files.items()}
    described |= {
        "References scored against": facts["references"],
        "Segments": facts["segments"],
        "Segments without a reference": facts.get("unreferenced") or None,
        "Documents": facts["documents"],
        "Tested by": facts["unit"],
        "Boards": [f"{subset['title']} ({subset['segments']:,})" for subset in facts["subsets"]],
    }
    for field in Task._meta.fields:
        if field.name in spec and field.name != "files":
            described[str(capfirst(field.verbose_name))] = spec[field.name]
    return {name: _worded(value) for name, value in described.items()}


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_worded(each)}" for name, each in sorted(value.items()))
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else str(value)


class Moves(NamedTuple):
    """A table of how scores and ranks would move."""

    table: Table
    # How many of its rows would show another score or rank.
    changed: int
    # Which of its new scores are still to come or have failed, in sentences.
    unfinished: Sequence[str] = ()


class _Place(NamedTuple):
    name: str
    team: str
    place: int | None
    rank: Range | None
    score: float | None


def board_moves(access: TaskAccess, draft: TaskVersion) -> list[Moves]:
    """For each phase's board and its public part, a table for each metric."""
    phases: list[Phase | None] = sorted(access.phases, key=lambda phase: phase != access.main_phase)
    versions = (access.version, draft)
    has_public_part = any(PUBLIC_PART in visible_subsets(access, version) for version in versions)
    subsets = ["", PUBLIC_PART] if has_public_part else [""]
    moves: list[Moves] = []
    for phase in phases or [None]:
        for subset in subsets:
            before = _board(access, access.version, phase, subset)
            after = _board(access, draft, phase, subset)
            where = [phase.title] if phase else []
            if subset:
                where.append("public part")
            if before.entries or after.entries:
                moves += _moves_on_each_metric(before, after, where)
    return moves


def _board(access: TaskAccess, version: TaskVersion, phase: Phase | None, subset: str) -> Board:
    """A version's board, for a phase and a subset.

    Where a version has no public part, its teams see the whole.
    """
    subset = subset if subset in visible_subsets(access, version) else ""
    return board(access, Selection(phase=phase.slug if phase else "", subset=subset), version)


def _moves_on_each_metric(before: Board, after: Board, where: list[str]) -> Iterator[Moves]:
    # A board that has no column is compared on the other's, which thus comes or goes.
    old, new = before.metric or after.metric, after.metric or before.metric
    if old:
        yield _moves(before, old, after, new, where)
    for spec in before.metrics | after.metrics:
        if not (old == new == spec or spec.startswith(HUMAN_PREFIX)):
            yield _moves(before, spec, after, spec, where)


def _moves(before: Board, old: str, after: Board, new: str, where: list[str]) -> Moves:
    old_metric = before.metrics.get(old) or after.metrics[old]
    new_metric = after.metrics.get(new) or old_metric
    what = old_metric.title
    if old != new:
        what = f"ranked by {new_metric.title} in place of {old_metric.title}"
    old_places = _places(before.comparison, old, before.entries) if old in before.metrics else {}
    new_places = _places(after.comparison, new, after.entries) if new in after.metrics else {}
    moves = _compared(", ".join([*where, what]), old_places, old_metric, new_places, new_metric)
    if new not in after.columns:
        return moves
    return moves._replace(unfinished=after.columns[new].notes_on_unfinished())


def human_moves(access: TaskAccess, draft: TaskVersion) -> Iterator[Moves]:
    """A table for each criterion. Unlike a board, it has the judged names without a submission."""
    for criterion, column in (criteria(access) | criteria(access, draft)).items():
        old_places = _human_places(access, access.version, criterion)
        new_places = _human_places(access, draft, criterion)
        metric = column.description
        yield _compared(f"Human ranking, {criterion}", old_places, metric, new_places, metric)


def _human_places(access: TaskAccess, version: TaskVersion, criterion: str) -> dict[str, _Place]:
    if criterion not in criteria(access, version):
        return {}
    ranking = human_ranking(access, criterion, version)
    return _places(ranking.comparison, HUMAN, ranking.entries)


def _compared(
    title: str,
    old_places: dict[str, _Place],
    old_metric: Description,
    new_places: dict[str, _Place],
    new_metric: Description,
) -> Moves:
    rows: list[list[Cell]] = []
    changed = 0
    for key in new_places | old_places:
        name, team, *_ = new_places.get(key) or old_places[key]
        absent = _Place(name, team, place=None, rank=None, score=None)
        old, new = old_places.get(key, absent), new_places.get(key, absent)
        gained = None
        if old.place is not None and new.place is not None:
            gained = f"{old.place - new.place:+}" if old.place != new.place else "same"
        changed += (old.rank, old.score) != (new.rank, new.score)
        rows.append([name, team, old.rank, old.score, new.rank, new.score, gained])
    columns = [
        Column("System"),
        Column("Team"),
        Column("Rank now"),
        Column(f"{old_metric.title} now", old_metric.decimals),
        Column("New rank"),
        Column(f"New {new_metric.title}", new_metric.decimals),
        Column("Places gained"),
    ]
    return Moves(Table(title, columns, rows), changed)


def _places(
    comparison: Comparison, spec: str, entries: Sequence[Entry | None]
) -> dict[str, _Place]:
    """By submission, or else by the judged name; best first."""
    # An earlier release kept a judged name in full.
    short = short_names(comparison.names)
    places = {}
    for place, at in enumerate(comparison.rankings[spec].order.tolist()):
        entry = entries[at]
        name = comparison.names[at]
        standing = comparison.standing(at, spec)
        rank = Range(*standing.rank) if standing.rank else None
        places[entry.key if entry else short[name]] = _Place(
            name=entry.name if entry else name,
            team=entry.team if entry else "",
            place=place if rank else None,
            rank=rank,
            score=standing.value,
        )
    return places
