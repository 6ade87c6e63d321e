"""From the command's arguments to a scorer and the outputs that it will score."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass
from typing import NamedTuple

from scoring.arrays import Array
from scoring.cli.options import Shared
from scoring.cli.progress import ProgressDisplay
from scoring.errors import InputError, about, quoted
from scoring.metrics.contract import Kind
from scoring.metrics.explanation import Explanation
from scoring.metrics.presets import USUAL_METRICS
from scoring.metrics.registry import kind_of, split_labels, split_metrics
from scoring.metrics.scorer import Score, Scorer
from scoring.metrics.settings import read_local_file
from scoring.neural.caches import FolderCache, MemoryCache
from scoring.neural.runtime import ModelError, Runtime
from scoring.readers.content import Content, Part
from scoring.readers.files import File, unpack
from scoring.readers.formats import read_content
from scoring.readers.limits import DEFAULT_LIMITS
from scoring.readers.options import ROLES, ReadingOptions
from scoring.readers.outputs import output_parts, place
from scoring.readers.plain import filled_length
from scoring.readers.reading import Reading
from scoring.readers.system_names import system_name
from scoring.readers.testset import TestSet, read_test_set
from scoring.readers.warnings import find_warnings

STANDARD_INPUT = "standard input"
# By output.
Explanations = dict[str, list[Explanation]]


@dataclass(frozen=True)
class Inputs:
    test_set: TestSet
    scorer: Scorer
    outputs: dict[str, list[str]]
    rows: Array | None
    readings: list[Reading]
    given: Shared
    display: ProgressDisplay

    def as_json(self) -> dict[str, object]:
        """What a result in JSON says of its inputs."""
        subset = {"subset": self.given.subset} if self.given.subset else {}
        return {**subset, "readings": list(map(asdict, self.readings))}

    def scores(self, explanations: Explanations | None = None) -> dict[str, dict[str, Score]]:
        """Score each output, and print its metrics' warnings. Any `explanations` are filled in."""
        scores = {}
        has_models = any(metric.is_slow for metric in self.scorer.metrics.values())
        with closing(self.display.track(list(self.outputs), has_models)) as names:
            for name in names:
                with _about_output(name) if has_models else nullcontext():
                    if explanations is None:
                        scores[name] = self.scorer.score(self.outputs[name])
                    else:
                        scores[name], explanations[name] = self.scorer.explain(self.outputs[name])
        for name, own in scores.items():
            for score in own.values():
                for warning in (score if self.rows is None else score.subset(self.rows)).warnings:
                    warn(f"{name}: {warning}")
        return scores


@contextmanager
def _about_output(name: str) -> Iterator[None]:
    """Put an output's name in front of an error, unless the model is at fault."""
    try:
        yield
    except ModelError:
        raise
    except InputError:
        with about(name):
            raise


class _NamedOutput(NamedTuple):
    file: str
    content: Content
    part: Part
    name: str


def warn(message: str) -> None:
    print(f"mtscore: warning: {message}", file=sys.stderr)


def load(given: Shared, other_roles: Collection[str] = ()) -> Inputs:
    """Read the test set and the outputs, and print what was read and any warnings.

    `other_roles` are those of `--column` that the command reads itself.
    """
    paths = [given.source, given.documents, given.subsets]
    if [*(given.outputs or ()), *(given.references or ()), *paths].count("-") > 1:
        raise InputError("Standard input (-) can be read only once.")
    if not (given.references or given.source):
        raise InputError("Give a reference (-r) or, for metrics that need none, --source.")
    kind, specs = _kind_and_metrics(given)
    options = _reading_options(given, other_roles)
    references = [open_file(path) for path in given.references or ()]
    files = [member for path in given.outputs or () for member in unpack(open_file(path))]
    source, documents, subsets = (open_file(path) if path else None for path in paths)

    def read(at_least: int) -> TestSet:
        return read_test_set(
            references,
            source,
            documents,
            subsets,
            kind=kind,
            languages=(given.source_language or "", given.language or ""),
            at_least=at_least,
            options=options,
        )

    test_set = read(at_least=0)
    holders = files or [file for file in (*references, source) if file][:1]
    named_outputs = list(_outputs(holders, test_set, are_named=bool(files)))
    reach = max((filled_length(each.part.lines) for each in named_outputs), default=0)
    if reach > test_set.layout.length and kind == "translation":
        test_set = read(at_least=reach)
    display = ProgressDisplay(given.quiet)
    cache = MemoryCache() if given.no_cache else FolderCache(given.cache)
    scorer = Scorer(
        test_set.references_to_score(),
        specs,
        test_set.languages[1],
        source=test_set.source,
        kind=kind if given.multilabel or given.tags else None,
        tokenize=given.tokenize,
        lowercase=given.lowercase,
        nfc=given.nfc,
        labels=test_set.labels,
        unlabelled=test_set.unlabelled_tag,
        ids=test_set.item_names,
        runtime=Runtime(device=given.device, cache=cache, progress=display.show),
    )
    readings = list(test_set.readings)
    for reading in readings:
        tell(f"read {reading}", given)
    for warning in test_set.warnings:
        warn(warning)
    outputs = {}
    for name, each in zip(_distinct_names(named_outputs), named_outputs, strict=True):
        with about(each.file):
            output = place(each.content, each.part, test_set)
            tell(f"read {output.reading}", given)
            warnings = [*output.warnings, *scorer.check(output.lines)]
        warnings += find_warnings(output.lines, test_set.source, test_set.languages[1], kind)
        if len(each.content.columns) > 1 and output.lines in test_set.references:
            warnings.append("It equals the reference. Check which of its columns was read.")
        for warning in warnings:
            warn(f"{name}: {warning}")
        outputs[name] = output.lines
        readings.append(output.reading)
    rows = test_set.rows(given.subset) if given.subset else None
    return Inputs(
        test_set=test_set,
        scorer=scorer,
        outputs=outputs,
        rows=rows,
        readings=readings,
        given=given,
        display=display,
    )


def tell(message: str, given: Shared) -> None:
    """Say how a file was read."""
    if not given.quiet:
        print(f"mtscore: {message}", file=sys.stderr)


def _kind_and_metrics(given: Shared) -> tuple[str, list[str]]:
    if given.multilabel and given.tags:
        raise InputError("Give either --multilabel or --tags.")
    kind = ""
    if given.multilabel:
        kind = "multilabel"
    elif given.tags:
        kind = "tagging"
    specs = [spec for text in given.metrics or () for spec in split_metrics(text)]
    specs = specs or list(USUAL_METRICS[Kind(kind or "translation")])
    return kind or str(kind_of(specs)), specs


def _reading_options(given: Shared, other_roles: Collection[str]) -> ReadingOptions:
    columns: dict[str, list[str]] = {}
    for text in given.columns or ():
        role, _, heading = text.partition("=")
        if not heading or role not in (*ROLES, *other_roles):
            roles = ", ".join([*ROLES, *other_roles])
            raise InputError(f"--column {quoted(text)}: write ROLE=HEADING, with one of {roles}.")
        if role in ROLES:
            columns.setdefault(role, []).append(heading)
    return ReadingOptions(
        columns=columns,
        input_format=given.input_format,
        header=given.header,
        unlabelled=given.unlabelled,
        labels=split_labels(given.labels or ""),
    )


def _outputs(files: list[File], test_set: TestSet, are_named: bool) -> Iterator[_NamedOutput]:
    """The outputs in the files. If none is named, the test set may hold them, as WMT's XML does."""
    for file in files:
        content = read_content(file, test_set.output_purpose, DEFAULT_LIMITS)
        own_text = content.having("reference" if test_set.references else "source")
        has_both = content.having("output") and own_text
        if not (are_named or has_both or test_set.options.column("output")):
            raise InputError("Name at least one output to score.")
        with about(file.name):
            parts = output_parts(content, test_set)
        own_name = "stdin" if file.name == STANDARD_INPUT else system_name(file.name)
        for part in parts:
            yield _NamedOutput(file.name, content, part, part.name if len(parts) > 1 else own_name)


def open_file(path: str) -> File:
    if path == "-":
        return File(STANDARD_INPUT, sys.stdin.buffer.read())
    return File(path, read_local_file(path))


def _distinct_names(outputs: list[_NamedOutput]) -> list[str]:
    """A name for each output. Where two would share one, each gets its whole path."""
    shared = Counter(each.name for each in outputs)
    names = []
    seen = Counter[str]()
    for each in outputs:
        name = each.name if shared[each.name] == 1 else each.file
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
