"""What a table was selected by, for its title, its page and its file's name alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from leaderboard.results.boards import Board
from scoring.reports.handouts import safe_name
from scoring.reports.table import Table


class Label(NamedTuple):
    """One choice, in words and for a file's name. Either is empty where it goes without saying."""

    words: str = ""
    in_file_name: str = ""


def in_words(labels: Sequence[Label]) -> str:
    return ", ".join(label.words for label in labels if label.words)


def labelled(table: Table, subject: str, labels: Sequence[Label], what: str) -> Table:
    """The table with a title such as "German to English, constrained track: ranked by BLEU"."""
    return replace(
        table,
        title=f"{in_words([Label(subject), *labels])}: {what}",
        variant=[label.in_file_name for label in labels if label.in_file_name],
    )


def file_stem(table: Table, *address: str) -> str:
    """The name of a table's file, without its extension.

    `address` says which table it is, as with a campaign's slug and the table's name.
    """
    return ".".join([*address, *map(safe_name, table.variant)])


def track_label(track: str) -> Label:
    return Label(f"{track} track", track) if track else Label()


def board_labels(board: Board) -> list[Label]:
    """What a board was selected by.

    They come from the board itself, since its defaults too change with the date and the viewer.
    """
    labels = []
    subset = board.subset
    selection = board.selection
    if board.phase and len(board.access.phases) > 1:
        labels.append(Label(board.phase.title, board.phase.slug))
    if subset.key or subset.segments < board.version.facts["segments"]:
        labels.append(Label(subset.title, subset.key or "final"))
    labels.append(track_label(selection.track))
    if selection.entries == "all":
        labels.append(Label("all entries, contrastive too", "all-entries"))
    if selection.metric or board.metric != next(iter(board.metrics), ""):
        labels.append(Label(in_file_name=board.metric))
    return labels
