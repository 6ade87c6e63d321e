"""Refusals of lines that the rules could read, but that very likely hold more than the text."""

import re
from collections.abc import Sequence

from scoring.errors import InputError
from scoring.readers.headings import USUAL
from scoring.readers.keyed_lines import split_trn
from scoring.readers.options import AS_PLAIN, Purpose, option

_SAMPLE = 50
_FAIRSEQ = re.compile(r"[STHDPA]-\d+\t")
_SIGN_OF_AN_ID = re.compile(r"[\d_]|\w-\w")
# A user's handle, or a clause in a script without spaces.
_SIGN_OF_TEXT = re.compile(r"^[@＠]|[ 。、，「」]|[^\0-\u0800]{6}")
_OTHERWISE = f"If they are part of the text, use {AS_PLAIN}."


def sampled(lines: Sequence[str]) -> list[str]:
    """Some lines from all over the file, none of them empty."""
    return [line for line in lines[:: max(1, len(lines) // _SAMPLE)] if line.strip()]


def refuse_fairseq(sample: list[str]) -> None:
    if 2 * sum(bool(_FAIRSEQ.match(line)) for line in sample) > len(sample):
        raise InputError(
            "It is fairseq's output, with H- or D- numbers and scores before the text. Keep the"
            " text alone, in order: grep ^D- FILE | sort -V | cut -f3 (^H- if there is no D-)."
        )


def refuse_table_as_lines(lines: list[str], purpose: Purpose) -> None:
    """Refuse plain text that has the header of a CSV file, or a tab in most lines."""
    names = re.split("[,;]", lines[0][:200].replace('"', "").lower()) if lines else []
    if len(names) > 1 and USUAL.issuperset(names):
        raise InputError(
            "Its first line looks like the header of a table. If it is, give the file the extension"
            f" .csv, or use {option('--input-format csv', 'format')}. If not, use {AS_PLAIN}."
        )
    sample = sampled(lines)
    if purpose.is_text and 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        refuse_fairseq(sample)
        raise InputError(
            "Most of its lines have tabs, as between several references, but not equally many."
            f" Give every row the same columns. {_OTHERWISE}"
        )


def refuse_lines_with_ids(lines: list[str], purpose: Purpose) -> None:
    """Refuse lines that seem to start or end with ids, which would be scored as words."""
    sample = sampled(lines)
    # Marian's fields are warned of instead.
    if len(sample) < 2 or all("|||" in line for line in sample):
        return
    if set(purpose.options.labels).issuperset(map(str.strip, sample)):
        return
    separator = re.compile(r"(\s)" if purpose.has_single_values else r"([\s,;|])")
    # Each is a first word, and then the mark and the rest if the line goes on.
    starts = [separator.split(line.strip(), 1) for line in sample]
    marks = [start[1] for start in starts if len(start) > 1]
    if _are_ids([start[0] for start in starts]) and 2 * len(marks) > len(starts):
        form = "kaldi" if marks[0].isspace() else "csv"
        raise InputError(
            "Its lines start with what look like ids. If they are, put a tab after each, or use"
            f" {option(f'--input-format {form}', 'format')}. {_OTHERWISE}"
        )
    if _are_ids([split_trn(line)[0] for line in sample]):
        raise InputError(
            "Its lines end in what look like ids in brackets. If they are, give it the extension"
            f" .trn, or use {option('--input-format trn', 'format')}. {_OTHERWISE}"
        )


def _are_ids(words: list[str]) -> bool:
    """Whether nearly all differ, and are one word with a digit, an underscore or a hyphen."""
    short = (word for word in words if len(word) <= 200 and not _SIGN_OF_TEXT.search(word))
    return 10 * len(set(filter(_SIGN_OF_AN_ID.search, short))) >= 9 * len(words)
