"""The files of a test set, checked against one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, about, quoted
from scoring.readers.columns import read_documents, read_subsets
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.plain import filled_length, fit_lines, read_lines


class File(NamedTuple):
    name: str
    data: bytes

    def lines(self, limits: Limits = DEFAULT_LIMITS) -> list[str]:
        with about(self.name):
            return read_lines(self.data, limits)


@dataclass(frozen=True)
class TestSet:
    __test__ = False

    references: list[list[str]]
    source: list[str] | None = None
    documents: list[str] | None = None
    # A value for each segment, by column name: "domain", "fold" or any other.
    columns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.references[0])

    @cached_property
    def subsets(self) -> dict[str, Array]:
        """The rows of each subset, by its name: `column=value`."""
        rows = defaultdict(list)
        for column, values in self.columns.items():
            for row, value in enumerate(values):
                if value:
                    rows[f"{column}={value}"].append(row)
        return {name: np.array(indices) for name, indices in rows.items()}

    def rows(self, subset: str) -> Array:
        if subset not in self.subsets:
            known = ", ".join(islice(self.subsets, 20)) or "none: give documents or subsets"
            raise InputError(f"There is no subset {quoted(subset)}. The test set has {known}.")
        return self.subsets[subset]


def read_test_set(
    references: Sequence[File],
    source: File | None = None,
    documents: File | None = None,
    subsets: File | None = None,
    *,
    at_least: int = 0,
    limits: Limits = DEFAULT_LIMITS,
) -> TestSet:
    """Blank lines that end the references are segments only if another file has text there.

    `at_least` is how far the text of the outputs reaches, where those are known.
    """
    if not references:
        raise InputError("A test set needs a reference.")
    files = [*references, *filter(None, (source, documents))]
    lines = {file: file.lines(limits) for file in files}
    lengths = {file: filled_length(lines[file]) for file in files}
    if not any(lengths[file] for file in references):
        raise InputError(f"{references[0].name}: It is empty.")
    longest = max(files, key=lengths.__getitem__)
    size = max(lengths[longest], min(at_least, *(len(lines[file]) for file in files)))
    for file in files:
        with about(file.name):
            lines[file] = fit_lines(lines[file], size, longest.name)

    ids, columns = None, {}
    if documents:
        with about(documents.name):
            columns["domain"], ids = read_documents(lines[documents])
    if subsets:
        table = subsets.lines(limits)
        with about(subsets.name):
            columns |= read_subsets(table, size)
    return TestSet([lines[file] for file in references], source and lines[source], ids, columns)


def read_output(file: File, segments: int, limits: Limits = DEFAULT_LIMITS) -> list[str]:
    lines = file.lines(limits)
    with about(file.name):
        return fit_lines(lines, segments)
