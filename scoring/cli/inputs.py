"""From the command's arguments to a scorer and the outputs that it will score."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scoring.arrays import Array
from scoring.errors import InputError, about
from scoring.metrics.scorer import DEFAULT_METRICS, Scorer
from scoring.metrics.settings import read_local_file
from scoring.readers.plain import filled_length, fit_lines
from scoring.readers.testset import File, TestSet, read_test_set


@dataclass(frozen=True)
class Inputs:
    test_set: TestSet
    scorer: Scorer
    outputs: dict[str, list[str]]
    rows: Array | None

    def each_output(self) -> Iterator[tuple[str, list[str]]]:
        """The outputs, with a progress bar if someone is watching."""
        if len(self.outputs) < 2 or not sys.stderr.isatty():
            yield from self.outputs.items()
            return
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        yield from track(self.outputs.items(), "Scoring", console=console, transient=True)


def load(
    outputs: list[str],
    references: list[str],
    language: str | None,
    metrics: list[str] | None,
    tokenize: str | None,
    lowercase: bool,
    nfc: bool,
    labels: str | None,
    documents: str | None,
    subsets: str | None,
    subset: str | None,
) -> Inputs:
    if [*outputs, *references, documents, subsets].count("-") > 1:
        raise InputError("Standard input (-) can be read only once.")
    paths = dict(zip(_system_names(outputs), outputs, strict=True))
    lines = {name: _open(path).lines() for name, path in paths.items()}
    test_set = read_test_set(
        [_open(path) for path in references],
        documents=_open(documents) if documents else None,
        subsets=_open(subsets) if subsets else None,
        at_least=max(map(filled_length, lines.values())),
    )
    scorer = Scorer(
        test_set.references,
        _items(",".join(metrics)) if metrics else DEFAULT_METRICS,
        language,
        tokenize=tokenize,
        lowercase=lowercase,
        nfc=nfc,
        labels=_items(labels or ""),
    )
    for name, path in paths.items():
        with about(path):
            lines[name] = fit_lines(lines[name], test_set.size, "the reference")
            for warning in scorer.check(lines[name]):
                print(f"mtscore: warning: {path}: {warning}", file=sys.stderr)
    return Inputs(test_set, scorer, lines, test_set.rows(subset) if subset else None)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _open(path: str) -> File:
    if path == "-":
        return File("standard input", sys.stdin.buffer.read())
    return File(path, read_local_file(path))


def _system_names(paths: list[str]) -> list[str]:
    """The file's name without its extension; where two would share one, the whole path."""
    stems = ["stdin" if path == "-" else Path(path).stem for path in paths]
    shared = Counter(stems)
    names, seen = [], Counter[str]()
    for stem, path in zip(stems, paths, strict=True):
        name = stem if shared[stem] == 1 else path
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
