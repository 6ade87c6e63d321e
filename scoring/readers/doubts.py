"""Refusals of files that the rules could read, but that very likely mean something else."""

import re
from collections.abc import Sequence

from scoring.errors import InputError, quoted
from scoring.readers.keyed_lines import split_trn
from scoring.readers.options import AS_PLAIN, Purpose, option

_SAMPLE = 50
_FAIRSEQ = re.compile(r"[STHDPA]-\d+\t")
_ID = re.compile(r"[\w.:#/@+=-]{1,200}", re.ASCII)
_AFTER_AN_ID = re.compile(r"[\s,;|]")
_OTHERWISE = f"If they are part of the text, use {AS_PLAIN}."


def sampled(lines: Sequence[str]) -> list[str]:
    """Some lines from all over the file, none of them empty."""
    return [line for line in lines[:: max(1, len(lines) // _SAMPLE)] if line.strip()]


def refuse_fairseq(first_lines: list[str]) -> None:
    if 2 * sum(bool(_FAIRSEQ.match(line)) for line in first_lines) > len(first_lines):
        raise InputError(
            "It is fairseq's output, with H- or D- numbers and scores before the text. Keep the"
            " text alone, in order: grep ^D- FILE | sort -V | cut -f3 (^H- if there is no D-)."
        )


def refuse_lines_with_ids(lines: list[str], purpose: Purpose) -> None:
    """Ids are never scored as words."""
    sample = sampled(lines)
    # Marian's fields are warned of instead.
    if len(sample) < 2 or all("|||" in line for line in sample):
        return
    separator = _AFTER_AN_ID if purpose.is_text else re.compile(r"\s")
    starts = [separator.split(line.strip(), 1) for line in sample]
    if _are_ids([each[0] for each in starts]) and 2 * sum(map(len, starts)) > 3 * len(starts):
        raise InputError(
            "Its lines start with what look like ids. If they are, put a tab after each, or use"
            f" {option('--input-format kaldi', 'format')}. {_OTHERWISE}"
        )
    if _are_ids([split_trn(line)[0] for line in sample]):
        raise InputError(
            "Its lines end in what look like ids in brackets. If they are, give it the extension"
            f" .trn, or use {option('--input-format trn', 'format')}. {_OTHERWISE}"
        )


def _are_ids(words: list[str]) -> bool:
    """Whether nearly all differ, and have a digit or an underscore."""
    ids = {word for word in words if _ID.fullmatch(word) and re.search(r"[\d_]", word)}
    return 10 * len(ids) >= 9 * len(words)


def refuse_doubtful_labels(gold: list[str], purpose: Purpose) -> None:
    """Gold labels that may be tags, sets or gaps. Declared labels are taken at their word."""
    if purpose.options.labels or purpose.kind != "classification":
        return
    labels = {label.strip() for label in set(gold)} - {"", purpose.options.unlabelled}
    otherwise = f"Otherwise, declare the labels with {option('--labels', 'labels')}."
    words = [label.split() for label in sampled(gold)]
    if 2 * sum(len(set(each)) < len(each) for each in words) > len(words):
        raise InputError(
            "Its lines repeat words, as if they had a tag for each word of a sentence. If so, use"
            f" {option('--tags', 'kind')}. {otherwise}"
        )
    if _combine(labels):
        raise InputError(
            "Some of its labels are lists of others, as in anger,fear. If an item has a set of"
            f" labels, use {option('--multilabel', 'kind')}. {otherwise}"
        )
    if gap := _mark_of_a_gap(labels):
        raise InputError(
            f"Its label {quoted(gap)} often marks an item that has none. To leave those out, use"
            f" {option(f'--unlabelled {gap}', 'unlabelled mark')}. {otherwise}"
        )


def _combine(labels: set[str]) -> bool:
    """Whether some label is a list of parts, each of which occurs in another label too."""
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
