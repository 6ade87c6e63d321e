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
    before, after = _described(published), _described(draft)
    rows: list[list[Cell]] = [
        [name, before.get(name) or "none", after.get(name) or "none"]
        for name in before | after
        if before.get(name, "") != after.get(name, "")
    ]
    return Table("What changes", [Column("What"), Column("Now"), Column("New")], rows)


def _described(version: TaskVersion) -> dict[str, str]:
    spec, facts = version.spec, version.facts
    files: dict[str, list[str]] = {}
    for file in spec["files"]:
        # Its name may stay while its contents change.
        files.setdefault(file["role"], []).append(f"{file['name']} ({file['digest'][:8]})")
    described: dict[str, Any] = {f"Files: {role}": names for role, names in files.items()}
    described |= {
        "References scored against": facts["references"],
        "Segments": facts["segments"],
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
    table: Table
    # How many of its rows would show another score or rank.
    changed: int


class _Place(NamedTuple):
    name: str
    team: str
    place: int | None
    rank: Range | None
    score: float | None


def board_moves(access: TaskAccess, draft: TaskVersion) -> list[Moves]:
    """For each phase's board and its public part, a table for each metric."""
    phases: list[Phase | None] = sorted(access.phases, key=lambda each: each != access.main_phase)
    versions = (access.version, draft)
    has_public_part = any(PUBLIC_PART in visible_subsets(access, each) for each in versions)
    found: list[Moves] = []
    for phase in phases or [None]:
        for subset in ["", PUBLIC_PART] if has_public_part else [""]:
            before, after = (_board(access, each, phase, subset) for each in versions)
            where = [phase.title] if phase else []
            where += ["public part"] if subset else []
            if before.entries or after.entries:
                found += _moves_on_each_metric(before, after, where)
    return found


def _board(access: TaskAccess, version: TaskVersion, phase: Phase | None, subset: str) -> Board:
    """Where a version has no public part, its teams see the whole."""
    subset = subset if subset in visible_subsets(access, version) else ""
    return board(access, Selection(phase=phase.slug if phase else "", subset=subset), version)


def _moves_on_each_metric(before: Board, after: Board, where: list[str]) -> Iterator[Moves]:
    yield _moves(before, before.metric, after, after.metric, where)
    for spec in before.metrics | after.metrics:
        if not (before.metric == after.metric == spec or spec.startswith(HUMAN_PREFIX)):
            yield _moves(before, spec, after, spec, where)


def _moves(before: Board, old: str, after: Board, new: str, where: list[str]) -> Moves:
    old_metric = before.metrics.get(old) or after.metrics[old]
    new_metric = after.metrics.get(new) or old_metric
    what = (
        old_metric.title
        if old == new
        else f"ranked by {new_metric.title} in place of {old_metric.title}"
    )
    now, then = (
        _places(ranked.comparison, spec, ranked.entries) if spec in ranked.metrics else {}
        for ranked, spec in ((before, old), (after, new))
    )
    return _compared(", ".join([*where, what]), now, old_metric, then, new_metric)


def human_moves(access: TaskAccess, draft: TaskVersion) -> Iterator[Moves]:
    """A table for each criterion. Unlike a board, it has the judged names without a submission."""
    for criterion, column in (criteria(access) | criteria(access, draft)).items():
        now, then = (_human_places(access, each, criterion) for each in (access.version, draft))
        metric = column.description
        yield _compared(f"Human ranking, {criterion}", now, metric, then, metric)


def _human_places(access: TaskAccess, version: TaskVersion, criterion: str) -> dict[str, _Place]:
    if criterion not in criteria(access, version):
        return {}
    ranking = human_ranking(access, criterion, version)
    return _places(ranking.comparison, HUMAN, ranking.entries)


def _compared(
    title: str,
    now: dict[str, _Place],
    old_metric: Description,
    then: dict[str, _Place],
    new_metric: Description,
) -> Moves:
    rows: list[list[Cell]] = []
    changed = 0
    for key in then | now:
        name, team, *_ = then.get(key) or now[key]
        absent = _Place(name, team, None, None, None)
        first, second = now.get(key, absent), then.get(key, absent)
        gained = None
        if first.place is not None and second.place is not None:
            gained = f"{first.place - second.place:+}" if first.place != second.place else "same"
        changed += (first.rank, first.score) != (second.rank, second.score)
        rows.append([name, team, first.rank, first.score, second.rank, second.score, gained])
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
    places, short = {}, short_names(comparison.names)
    for place, at in enumerate(comparison.rankings[spec].order.tolist()):
        entry, name, standing = entries[at], comparison.names[at], comparison.standing(at, spec)
        key, name, team = (entry.key, entry.name, entry.team) if entry else (short[name], name, "")
        rank = Range(*standing.rank) if standing.rank else None
        places[key] = _Place(name, team, place if rank else None, rank, standing.value)
    return places
