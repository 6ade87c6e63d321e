"""What an output must cover, and how a file's segments find their places in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, repeat, zip_longest

from scoring.errors import InputError, quoted, refuse
from scoring.readers.content import Document, Key, Part, name_of
from scoring.readers.plain import filled_length, fit_lines


@dataclass(frozen=True)
class Layout:
    """All segments in the order of the source, those of test suites included."""

    length: int
    format: str = "text"
    keys: list[Key] | None = None
    documents: Mapping[str, Document] = field(default_factory=dict)
    source: list[str] | None = None
    # The positions of items without a gold label. Like test suites, they are not scored.
    unlabelled: frozenset[int] = frozenset()

    @property
    def has_item_ids(self) -> bool:
        """Whether each item has an id of its own, as in a table, rather than in a document."""
        return bool(self.keys) and not self.documents

    @cached_property
    def positions(self) -> dict[Key, int]:
        return {key: at for at, key in enumerate(self.keys or ())}

    @cached_property
    def suites(self) -> dict[str, list[int]]:
        """The positions of each test suite's segments."""
        suites = defaultdict(list)
        names = {name: each.suite for name, each in self.documents.items() if each.suite}
        if not names:
            return {}
        for at, (document, _) in enumerate(self.keys or ()):
            if document in names:
                suites[names[document]].append(at)
        return dict(suites)

    @cached_property
    def unscored(self) -> frozenset[int]:
        return self.unlabelled.union(*self.suites.values())

    @cached_property
    def scored(self) -> Sequence[int]:
        unscored = self.unscored
        everything = range(self.length)
        return [at for at in everything if at not in unscored] if unscored else everything

    @cached_property
    def has_markup(self) -> bool:
        """Whether it has WMT26's documents, whose segments are wrapped in HTML or JSON."""
        return any(document.form for document in self.documents.values())

    def scored_only(self, lines: list[str]) -> list[str]:
        return [lines[at] for at in self.scored] if len(self.scored) < self.length else lines

    def first_scored(self, part: Part) -> int:
        """Where in a file the first item is that is scored."""
        if not (part.keys and self.keys):
            return self.scored[0] if len(part.lines) >= self.length else 0
        places = enumerate(map(self.positions.get, part.keys))
        return next((row for row, at in places if at is not None and at not in self.unscored), 0)

    def by_position(self, lines: list[str], measure: str = "the test set") -> list[str]:
        """Place lines by their order. They may include the unscored items, or leave them out."""
        count = len(self.scored)
        if count < self.length and filled_length(lines) <= count <= len(lines) != self.length:
            placed = dict(zip(self.scored, lines, strict=False))
            return [placed.get(at, "") for at in range(self.length)]
        if self.suites:
            measure += f" ({count} without its test suites)"
        return fit_lines(lines, self.length, measure)

    def by_key(self, segments: Mapping[Key, str], complete: bool = True) -> list[str]:
        """Place segments by their ids.

        What is not scored may be left out; unless it must be `complete`, anything may.
        """
        keys = self.keys or []
        if list(segments) == keys:
            return list(segments.values())
        if segments.keys() != self.positions.keys():
            self._require_fit(segments, complete)
        return list(map(segments.get, keys, repeat("")))

    def _require_fit(self, segments: Mapping[Key, str], complete: bool) -> None:
        keys = self.keys or []
        missing = [keys[at] for at in self.scored if complete and keys[at] not in segments]
        extra = [key for key in segments if key not in self.positions]
        if missing or extra:
            missing_named = _named(missing, {key[0] for key in segments}, "is missing")
            extra_named = _named(extra, {key[0] for key in keys}, "is not in the test set")
            # In turns, so that a short list shows both kinds.
            turns = zip_longest(islice(missing_named, 10), islice(extra_named, 10))
            refuse(
                filter(None, chain.from_iterable(turns)),
                "Give every id of the test set once, and no other.",
            )

    def by_source(self, sources: Mapping[Key, str]) -> list[Key]:
        """Keys for a test set that has none, found from the source text in someone's file."""
        documents: dict[str, list[Key]] = defaultdict(list)
        for key in sources:
            documents[key[0]].append(key)
        ours = ["".join(line.split()) for line in self.source or ()]
        by_start = defaultdict(list)
        for keys in sorted(documents.values(), key=len, reverse=True):
            texts = ["".join(sources[key].split()) for key in keys]
            by_start[texts[0]].append((texts, keys))
        ordered_keys: list[Key] = []
        while (at := len(ordered_keys)) < self.length:
            fitting = (
                each for each in by_start[ours[at]] if each[0] == ours[at : at + len(each[0])]
            )
            if (match := next(fitting, None)) is None:
                raise InputError(
                    f"None of its documents has the source text from line {at + 1} of the test set."
                    " Check that it is meant for this task."
                )
            by_start[ours[at]].remove(match)
            ordered_keys += match[1]
        return ordered_keys


def keys_within(documents: Sequence[str]) -> list[Key]:
    """Keys from a document id for each line: segments count from 1 in each document."""
    seen = Counter[str]()
    keys = []
    for document in documents:
        seen[document] += 1
        keys.append((document, str(seen[document])))
    return keys


def _named(keys: list[Key], present: set[str], problem: str) -> Iterator[str]:
    """Describe a problem for each key. A document that is not `present` at all is named once."""
    named = set()
    for key in keys:
        if not key[0] or key[0] in present:
            yield f"{name_of(key)} {problem}"
        elif key[0] not in named:
            named.add(key[0])
            yield f"document {quoted(key[0], 100)} {problem}"
