"""Lines as sets of labels, or as a tag for each word. No message here quotes a reference."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, refuse
from scoring.metrics.classes import Classes, LabelUses, classes_of_gold, classes_of_output
from scoring.metrics.corpus import Output, References
from scoring.metrics.values import KnownLabels, distinct_labels, require_single
from scoring.tokenizers.text import Text

# Each is a class of its own, in every resample.
MOST_UNKNOWN_LABELS = 1000

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_LITERAL = re.compile(rf"{_STRING}|(?<![\w.])-?\d++(?:\.\d*+)?")
# NumPy writes np.str_('anger') in a list, and no commas in an array.
_ELEMENT = rf"(?:{_LITERAL.pattern}|np\.\w++\((?:{_LITERAL.pattern})\))"
_LIST = re.compile(rf"[\[({{]\s*+(?:{_ELEMENT}[\s,]*+)*+[\])}}]|set\(\)")
_OTHER_SEPARATORS = (re.compile(r"[;|]"), re.compile(r"[;|\s]"))
_SET_FIX = "Write an item's labels between commas, and a label that holds one in double quotes."


class Labelled(NamedTuple):
    """A class for each label or word, and the item that it belongs to."""

    items: Array
    classes: Array


def _label_uses(lists: list[list[str]]) -> LabelUses:
    labels, codes = distinct_labels(Text(list(chain.from_iterable(lists))))
    return LabelUses(labels, codes, np.repeat(np.arange(len(lists)), list(map(len, lists))))


def _require_few_unknown(classes: Array) -> None:
    if len(np.unique(classes[classes < 0])) > MOST_UNKNOWN_LABELS:
        raise InputError(
            f"The output has more than {MOST_UNKNOWN_LABELS:,} labels that the task does not."
            " Write labels, and nothing else."
        )


def gold_sets(references: References, declared: tuple[str, ...]) -> tuple[Classes, Labelled]:
    require_single(references)
    lists = _label_lists(references, references, KnownLabels(declared))
    uses = _label_uses(lists)
    if not declared:
        if not uses.labels:
            raise InputError("No item has a label.")
        _require_commas(references, uses)
    classes = classes_of_gold(references, uses, declared)
    return classes, _once_each(uses.items, classes.gold)


def output_sets(output: Output, declared: tuple[str, ...]) -> Labelled:
    classes, _ = output.references.derive(gold_sets, declared)
    uses = _label_uses(_label_lists(output, output.references, classes.known))
    predicted = classes_of_output(output.references, uses, classes, _SET_FIX)
    _require_few_unknown(predicted)
    return _once_each(uses.items, predicted)


def _once_each(items: Array, classes: Array) -> Labelled:
    distinct, numbers = np.unique(classes, return_inverse=True)
    cells = np.sort(items * len(distinct) + numbers)
    at, number = np.divmod(cells[np.diff(cells, prepend=-1) > 0], max(1, len(distinct)))
    return Labelled(at, distinct[number])


class SetReader:
    """Finds the labels of a line. `known` has the task's labels, or none while they are unknown."""

    def __init__(self, known: KnownLabels) -> None:
        self._exact = set(known.labels)
        self._parts = cache(partial(_known_parts, known=known))

    def labels(self, line: str) -> list[str]:
        labels = [line] if line in self._exact else _labels_in(line.strip())
        if not self._exact or self._exact.issuperset(labels):
            return labels
        return list(chain.from_iterable(map(self._parts, labels)))


def _label_lists(text: Text, references: References, known: KnownLabels) -> list[list[str]]:
    lines = list(map(str, text.lines))
    reader = SetReader(known)
    read: dict[str, list[str]] = {}
    faulty = {}
    for line in dict.fromkeys(lines):
        try:
            labels = reader.labels(line)
        except csv.Error, SyntaxError, ValueError:
            faulty[line] = "has a quotation mark or an escape that cannot be read"
            continue
        if len(labels) > len(set(labels)) and set(labels) <= {"0", "1", "0.0", "1.0"}:
            faulty[line] = "is a row of 0 and 1, which does not name its labels"
        read[line] = list(dict.fromkeys(labels))
    if faulty:
        places = references.flagged(np.array([line in faulty for line in lines]))
        refuse((f"{place} {faulty[lines[at]]}" for at, place in places), _SET_FIX)
    return list(map(read.__getitem__, lines))


def _labels_in(line: str) -> list[str]:
    labels: Iterable[str]
    if _LIST.fullmatch(line):
        labels = map(_literal, _LITERAL.findall(line))
    elif '"' in line:
        labels = next(csv.reader([line], skipinitialspace=True, strict=True))
    else:
        labels = line.split(",")
    return list(filter(None, map(str.strip, labels)))


def _literal(text: str) -> str:
    if "\\" not in text:
        return text[1:-1] if text[0] in "'\"" else text
    if text[0] == '"' and "\\x" not in text:
        return str(json.loads(text, strict=False))
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(text))


def _known_parts(label: str, known: KnownLabels) -> list[str]:
    """An unknown label that is known ones with `;`, `|` or spaces between them is those."""
    if known.index(label) is None:
        for separator in _OTHER_SEPARATORS:
            parts = list(filter(None, map(str.strip, separator.split(label))))
            if parts and all(known.index(part) is not None for part in set(parts)):
                return parts
    return [label]


def _require_commas(references: References, uses: LabelUses) -> None:
    """Refuse a gold in which one label may as well be several."""
    uses_commas = bool((np.diff(uses.items) == 0).any())
    labels = set(uses.labels)

    def doubt(label: str) -> str:
        if label.startswith("[") and "]" not in label:
            return "a list whose labels have no quotes"
        for mark in ";|":
            if mark in label and (
                not uses_commas or labels & set(map(str.strip, label.split(mark)))
            ):
                return f"several labels with {mark} between them"
        is_spaced = not uses_commas and len(label.split()) > 1
        return "several labels with spaces between them" if is_spaced else ""

    doubts = list(map(doubt, uses.labels))
    for at, place in uses.flagged(references, np.array(list(map(bool, doubts)))[uses.codes]):
        raise InputError(
            f"{place} has one label, or {doubts[uses.codes[at]]}. Declare the task's labels"
            " (--labels) to have either read, or write them between commas."
        )


def tags_in(line: str) -> list[str]:
    """The words of a line, or the elements of a list as JSON or Python writes it."""
    if line.startswith("[") and _LIST.fullmatch(line.rstrip()):
        with suppress(SyntaxError, ValueError):
            return list(map(_literal, _LITERAL.findall(line)))
    return line.split()


class GoldTags(NamedTuple):
    classes: Classes
    # The words of each line; and of all words, those that are scored and their lines.
    lengths: Array
    scored: Array
    items: Array


def gold_tags(
    references: References, declared: tuple[str, ...], unlabelled: str | None
) -> GoldTags:
    require_single(references)
    uses = _label_uses([tags_in(str(line)) for line in references.lines])
    left_out = None if unlabelled is None else KnownLabels(uses.labels).index(unlabelled)
    scored = uses.codes != (-1 if left_out is None else left_out)
    if not scored.any():
        raise InputError("No word has a tag to be scored.")
    kept = uses.only(scored)
    lengths = np.bincount(uses.items, minlength=references.segments)
    classes = classes_of_gold(references, kept, declared)
    return GoldTags(classes, lengths, scored, kept.items)


def output_tags(output: Output, declared: tuple[str, ...], unlabelled: str | None) -> Array:
    """The class of each word that is scored."""
    references, fix = output.references, "Write one tag for each word, with spaces between them."
    gold = references.derive(gold_tags, declared, unlabelled)
    # Counted before any is kept, as a small packed file can hold millions.
    counts = np.array([len(tags_in(str(line))) for line in output.lines])
    uneven = references.flagged(counts != gold.lengths)
    refuse(
        (f"{place} has {counts[at]} tags for {gold.lengths[at]} words" for at, place in uneven),
        fix,
    )
    uses = _label_uses([tags_in(str(line)) for line in output.lines]).only(gold.scored)
    predicted = classes_of_output(references, uses, gold.classes, fix)
    _require_few_unknown(predicted)
    return predicted
