"""Refusals of gold labels that very likely belong to another kind of task, or hold more."""

import re

from scoring.errors import InputError, quoted
from scoring.readers.doubts import sampled
from scoring.readers.options import Purpose, option

_OTHERWISE = f"Otherwise, declare the labels with {option('--labels', 'labels')}."
_FEWEST_LINES = 10


def refuse_doubtful_labels(gold: list[str], purpose: Purpose, has_exact_rows: bool) -> None:
    """Refuse gold labels that seem to be of another kind of task, or to mark gaps.

    Declared labels are taken at their word. With `has_exact_rows`, an empty one is meant.
    """
    if purpose.options.labels:
        return
    if purpose.kind == "tagging":
        _refuse_doubtful_tags(gold)
    elif purpose.kind == "classification":
        labels = {label.strip() for label in set(gold)}
        if has_exact_rows and "" in labels and purpose.options.unlabelled != "null":
            raise InputError(
                "Some of its items have no label. Fill them in, or leave them out with"
                f" {option('--unlabelled null', 'unlabelled mark')}."
            )
        _refuse_doubtful_classes(gold, labels - {"", purpose.options.unlabelled})


def _refuse_doubtful_classes(gold: list[str], labels: set[str]) -> None:
    words = [label.split() for label in sampled(gold)]
    if 2 * sum(len(set(each)) < len(each) for each in words) > len(words):
        raise InputError(
            "Its lines repeat words, as if they had a tag for each word of a sentence. If so, use"
            f" {option('--tags', 'kind')}. {_OTHERWISE}"
        )
    end_alike = len(words) >= _FEWEST_LINES and 2 * len({each[-1] for each in words}) <= len(words)
    if end_alike and 4 * len(labels) > 3 * len(gold):
        raise InputError(
            "Its lines nearly all differ, but end in the same few words. If they have an id or a"
            " text before the label, put a tab between. If they have a tag for each word, use"
            f" {option('--tags', 'kind')}. {_OTHERWISE}"
        )
    if _combine(labels):
        raise InputError(
            "Some of its labels are lists of others, as in anger,fear. If an item has a set of"
            f" labels, use {option('--multilabel', 'kind')}. {_OTHERWISE}"
        )
    if gap := _mark_of_a_gap(labels):
        raise InputError(
            f"Its label {quoted(gap)} often marks an item that has none. To leave those out, use"
            f" {option(f'--unlabelled {gap}', 'unlabelled mark')}. {_OTHERWISE}"
        )


def _refuse_doubtful_tags(gold: list[str]) -> None:
    sample = [line for line in sampled(gold) if not line.startswith("[")]
    lengths = {len(line.split()) for line in sample}
    fix = f"Write a line for each sentence, with its tags between spaces. {_OTHERWISE}"
    with_marks = (bool(re.search(r"\w[,;|]\w", line)) for line in sample)
    if lengths == {1} and 2 * sum(with_marks) > len(sample):
        raise InputError(f"Its tags seem to have other marks than spaces between them. {fix}")
    has_breaks = "" in gold[:1000][:-1]
    if has_breaks and len(lengths) == 1 and lengths != {1} and len(sample) >= _FEWEST_LINES:
        raise InputError(f"It seems to have a line for each word, as in CoNLL's format. {fix}")


def _combine(labels: set[str]) -> bool:
    """Whether some label is a list of parts, each of which occurs in another label too."""
    # Single labels have spaces too: `very good`, and `center left` beside `center` and `left`.
    if sum(len(words := label.split()) > 1 and labels.issuperset(words) for label in labels) > 2:
        return True
    lists = [{part.strip(" []'\"") for part in re.split("[,;|]", label)} for label in labels]
    seen: set[str] = set()
    shared: set[str] = set()
    for parts in lists:
        shared |= parts & seen
        seen |= parts
    # In Cause-Effect(e1,e2), the comma is within brackets.
    shared = {part for part in shared if part.count("(") == part.count(")")}
    return any(len(parts) > 1 and parts <= shared for parts in lists)


def _mark_of_a_gap(labels: set[str]) -> str:
    """A dash or question mark among words, or -1 among classes that count from 0."""
    signs = {label for label in labels if not any(map(str.isalnum, label))}
    if len(signs) == 1 and signs < labels and signs <= {"-", "?", "_"}:
        return signs.pop()
    counted = set(map(str, range(-1, len(labels) - 1)))
    return "-1" if len(labels) > 3 and labels == counted else ""
