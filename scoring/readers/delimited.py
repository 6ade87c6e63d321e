"""The rows of a CSV or TSV file, or of one with spaces between its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from scoring.errors import InputError
from scoring.readers.limits import Limits
from scoring.readers.plain import each_line

Row = tuple[int, list[str]]
# The rules look at this many rows.
SAMPLE = 60
SEPARATORS = {"\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
# It occurs in no text, and so leaves each line whole.
NO_SEPARATOR = "\0"
_SAMPLED_CHARACTERS = 500_000
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_QUOTED_FIELD = re.compile(r'"(?<![^\n\t;,| ]")(?:[^"]++|"")*+"(?![^\n\t;,|])')


def first_lines(text: str, count: int = SAMPLE) -> list[str]:
    """The first lines that are not blank."""
    head = each_line(text, _SAMPLED_CHARACTERS)
    return list(islice((line.rstrip("\n") for line in head if line.strip()), count))


def find_separator(text: str, spaces: bool = False) -> str | None:
    """The mark that cuts half or more of the first rows into the same number of fields.

    A tab comes first. Of the others, the one that fits the most rows does.
    """
    # More lines than rows, since a quoted field may run over several.
    head = first_lines(text, 5 * SAMPLE if text.find('"', 0, _SAMPLED_CHARACTERS) >= 0 else SAMPLE)
    raw = head[:SAMPLE]
    if raw and all("\t" in line for line in raw) and not spaces:
        return "\t"
    unquoted = _QUOTED_FIELD.sub("x", "\n".join(head)).split("\n")[:SAMPLE]
    tabs = max(_share_alike(raw, "\t"), _share_alike(unquoted, "\t"))
    shares = {"\t": tabs} if tabs else {mark: _share_alike(unquoted, mark) for mark in ";,|"}
    best = max(shares, key=shares.__getitem__)
    # WMT's files mix spaces and tabs.
    if spaces and raw and (tabs or not shares[best]):
        widths = Counter(len(line.split()) for line in raw)
        if max(widths.values()) / len(raw) > max(tabs, 0.5):
            return " "
    return best if shares[best] else None


def _share_alike(lines: list[str], mark: str) -> float:
    """The share of lines that have the mark equally often, if that is at least half."""
    counts = Counter(line.count(mark) for line in lines if mark in line)
    most = max(counts.values(), default=0)
    return most / len(lines) if most and 2 * most >= len(lines) else 0


def has_more(text: str, mark: str, most: int) -> bool:
    """Whether a mark occurs more often than this. Most texts are too short to need counting."""
    return len(text) > most and text.count(mark) > most


def delimited_rows(text: str, separator: str, limits: Limits) -> Iterator[Row]:
    """Rows with the number of the line on which each starts."""
    if has_more(text, "\n", limits.segments + SAMPLE):
        raise InputError(f"It has more than the limit of {limits.segments:,} rows.")
    lines = _bounded(each_line(text), limits)
    if separator == " ":
        return enumerate(map(str.split, lines), 1)
    if separator in ("\t", NO_SEPARATOR) and not _is_quoted(text, separator):
        return enumerate((line.rstrip("\n").split(separator) for line in lines), 1)
    return _csv_rows(lines, separator, limits)


def _bounded(lines: Iterator[str], limits: Limits) -> Iterator[str]:
    longest = 10 * limits.segment_characters
    for number, line in enumerate(lines, 1):
        if len(line) > longest:
            raise InputError(f"line {number} is longer than the limit of {longest:,} characters.")
        yield line


def _csv_rows(lines: Iterator[str], separator: str, limits: Limits) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator > "\t")
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a field is longer than the limit of {limits.segment_characters:,} characters."
        elif "new-line" in str(error):
            cause = "it has a bare carriage return. Save it with Unix or Windows line ends."
        else:
            cause = 'its quotation marks do not pair up. Double a " inside a field, or save as TSV.'
        raise InputError(f"line {start}: {cause}") from None


def _is_quoted(text: str, separator: str) -> bool:
    """Whether a CSV writer put the quotation marks there, so that they are no part of the text."""
    if '"' not in text or not _obeys_quoting(text, separator):
        return False
    fields = [field[1:-1] for field in _QUOTED.findall(text)]
    # A quotation that runs over rows, each of which is complete, is text.
    if separator == "\t" and any("\n" in field and "\t" in field for field in fields):
        return len({line.count("\t") for line in each_line(text) if line.strip()}) > 1
    # A writer quotes all text, or just the fields that need it. Excel counts a comma as a need.
    unquoted = _QUOTED.sub("", text)
    first_row = text.partition("\n")[0].split(separator)
    has_bare_words = re.search(r"[^\W\deE]", unquoted)
    has_quoted_header = len(first_row) > 1 and all(map(_QUOTED.fullmatch, first_row))
    if has_quoted_header or not has_bare_words:
        return True
    needs = ['"', "\n", "\t", *(mark for mark in ",;" if mark not in unquoted)]
    return all(not field or any(mark in field for mark in needs) for field in fields)


def _obeys_quoting(text: str, separator: str) -> bool:
    """Whether every quotation mark wraps a whole field, or is doubled within such a field."""
    field = rf"(?<![^\n{separator}]){_QUOTED.pattern}(?![^\n{separator}])"
    return bool(re.fullmatch(rf'(?:[^"]++|{field})*+', text))
