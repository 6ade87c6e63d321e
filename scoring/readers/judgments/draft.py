"""A file's rows on their way to being judgments, with a record of what was done to them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError, about, quoted, refuse
from scoring.readers.files import File
from scoring.readers.judgment_choices import Choices
from scoring.readers.limits import Limits
from scoring.readers.numbers import NUMBER, with_decimal_points
from scoring.readers.plain import decode, split_lines, with_line_feeds
from scoring.readers.testset import TestSet

NO_SCORE = ("", "none", "na", "n/a", "nan", "null", "-")
OTHER_METRIC = "another metric"
_LARGEST_SCORE = 1e100


class Numbering(NamedTuple):
    """What a format says of its segment numbers."""

    # The first segment's number, where the file would fit both 0 and 1.
    first: int | None = None
    # Whether every file of the format starts there, so that there is nothing to choose.
    is_fixed: bool = False
    in_documents: bool = False


FROM_ZERO = Numbering(0, is_fixed=True)
FROM_ZERO_IN_DOCUMENTS = Numbering(0, is_fixed=True, in_documents=True)


@dataclass
class Draft:
    """Judgments while they are being read.

    `rows` is indexed by the file's lines. A format leaves it with `system`, and `raw` or `z`.
    """

    format: str
    rows: pd.DataFrame
    test_set: TestSet
    choices: Choices
    kind: str = "ratings"
    criterion: str = "Human"
    numbering: Numbering = field(default_factory=Numbering)
    # Whether a system must have a row for every segment, unless it has just one.
    is_complete: bool = False
    has_semicolons: bool = False
    headings: list[str] = field(default_factory=list)
    # The heading of each column of `rows` that came from a table.
    columns: dict[str, str] = field(default_factory=dict)
    # The cells of a table's columns that have no role, by heading. `rows.position` points there.
    further: dict[str, list[str]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    read: int = field(init=False)

    def __post_init__(self) -> None:
        self.read = len(self.rows) + self.left_out.total()

    def leave_out(self, unwanted: Any, reason: str) -> None:
        unwanted = np.asarray(unwanted, bool)
        if count := int(unwanted.sum()):
            self.left_out[reason] += count
            self.rows = self.rows[~unwanted]

    def require_rows(self) -> None:
        if self.rows.empty:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.left_out.items())
            raise InputError(f"Every row is left out ({reasons})." if reasons else "It is empty.")

    def refuse_rows(self, wrong: Any, column: str, fix: str) -> None:
        texts = self.rows[column][np.asarray(wrong, bool)]
        refuse(
            (f"line {line} has the {column} {quoted(text)}" for line, text in texts.items()), fix
        )

    def refuse_blank(self, *columns: str) -> None:
        for column in columns:
            if column not in self.rows:
                continue
            lines = self.rows.index[self.rows[column].to_numpy() == ""]
            problems = (f"line {line} names no {column}" for line in lines)
            refuse(problems, "Fill it in, or remove the row.")

    def further_columns(self) -> Iterator[tuple[str, pd.Series]]:
        """Each column that has no role, with its cells in the rows that are still there."""
        for heading, cells in self.further.items():
            kept = np.fromiter(cells, object)[self.rows.position.to_numpy()]
            yield heading, pd.Series(kept, dtype=object, copy=False)

    def each(self, column: str, convert: Callable[[Any], Any], dtype: type = object) -> Array:
        """Apply a function to a column, once for each distinct value."""
        codes, distinct = pd.factorize(self.rows[column])
        return np.asarray(np.fromiter(map(convert, distinct), dtype, len(distinct))[codes])

    def numbers(self, column: str = "score") -> Array:
        codes, distinct = pd.factorize(self.rows[column])
        texts = pd.Series(with_decimal_points(list(distinct), self.has_semicolons), dtype=object)
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        wrong = ~(np.abs(numbers) < _LARGEST_SCORE) & ~texts.str.lower().isin(NO_SCORE).to_numpy()
        refuse(
            (
                f"line {line} has the score {quoted(text)}"
                for line, text in self.rows[column][wrong[codes]].items()
            ),
            "A score is a number, or one of win, tie and loss in every row.",
        )
        return np.asarray(numbers[codes])


def is_score(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) or text.lower() in NO_SCORE


def score_in_json(value: Any, place: str) -> float:
    if value is None:
        return np.nan
    if type(value) not in (int, float) or abs(value) >= _LARGEST_SCORE:
        raise InputError(f"{place} has the score {quoted(value)}. A score is a number or null.")
    return float(value)


def choose_metric(metrics: Sequence[str], name: str) -> str:
    """The only metric, or else the one of that name."""
    if name in metrics:
        return name
    fitting = [each for each in metrics if len(metrics) == 1 or each.casefold() == name.casefold()]
    if len(fitting) != 1:
        raise InputError(
            f"It has the metrics {', '.join(map(quoted, metrics[:40]))}. Use one of these as the"
            f" name, in place of {quoted(name)}."
        )
    return fitting[0]


def numbered_lines(file: File, limits: Limits) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, whatever ends them."""
    lines = split_lines(with_line_feeds(decode(file.data)), limits)
    return ((number, line) for number, line in enumerate(map(str.strip, lines), 1) if line)


def require_room(scores: int, limits: Limits) -> None:
    if scores > limits.segments:
        raise InputError(f"It has more than the limit of {limits.segments:,} scores.")


def about_member(file: File, files: Sequence[File]) -> AbstractContextManager[None]:
    """Put the file's name in front of errors, if it is one of several."""
    return about(file.name) if len(files) > 1 else nullcontext()
