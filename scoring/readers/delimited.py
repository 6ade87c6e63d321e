"""The rows of a CSV or TSV file, or of one with spaces between its fields."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from scoring.errors import InputError
from scoring.readers.limits import Limits
from scoring.readers.plain import each_line

Row = tuple[int, list[str]]
SAMPLE = 60
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')


def first_lines(text: str) -> list[str]:
    head = each_line(text[:500_000])
    return list(islice((line.rstrip("\r\n") for line in head if line.strip()), SAMPLE))


def find_delimiter(text: str, spaces: bool = False) -> str | None:
    """The mark that cuts most of the first lines into the same number of fields."""
    lines = first_lines(_QUOTED.sub("x", text[:500_000]))
    raw = first_lines(text)
    agreement = {}
    for delimiter, sample in (("\t", raw), (";", lines), (",", lines), ("|", lines)):
        counts = Counter(line.count(delimiter) for line in sample if delimiter in line)
        if counts and 2 * max(counts.values()) >= len(sample):
            agreement[delimiter] = max(counts.values()) / len(sample)
    if "\t" not in agreement and lines and all("\t" in line for line in lines):
        agreement = {"\t": 1.0}
    best = next(iter(agreement), None)
    # WMT's files mix spaces and tabs.
    if spaces and best in (None, "\t") and agreement.get("\t") != 1:
        widths = Counter(len(line.split()) for line in raw)
        if widths and max(widths.values()) / len(raw) > agreement.get("\t", 0.5):
            return " "
    return best


def delimited_rows(text: str, delimiter: str, limits: Limits) -> Iterator[Row]:
    """Rows with the number of the line on which each starts."""
    lines = _bounded(each_line(text), limits)
    if delimiter == " ":
        return enumerate(map(str.split, lines), 1)
    if delimiter == "\t" and not is_quoted(text, delimiter):
        return enumerate((line.rstrip("\r\n").split("\t") for line in lines), 1)
    return _csv_rows(lines, delimiter, limits)


def _bounded(lines: Iterator[str], limits: Limits) -> Iterator[str]:
    longest = 10 * limits.segment_characters
    for number, line in enumerate(lines, 1):
        if len(line) > longest:
            raise InputError(f"line {number} is longer than the limit of {longest:,} characters.")
        if number > 2 * limits.segments + SAMPLE:
            raise InputError(f"It has more than the limit of {limits.segments:,} rows.")
        yield line


def _csv_rows(lines: Iterator[str], delimiter: str, limits: Limits) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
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


def is_quoted(text: str, delimiter: str) -> bool:
    """Whether quotation marks were put there by a CSV writer, rather than being part of the text.

    They were if such a writer, given the parsed rows, writes the very same file.
    """
    if '"' not in text:
        return False
    text = text.replace("\r\n", "\n").strip("\n") + "\n"
    try:
        rows = list(csv.reader(each_line(text), delimiter=delimiter, strict=True))
    except csv.Error:
        return False
    if len(rows[0]) > 1 and all(map(_QUOTED.fullmatch, text[: text.index("\n")].split(delimiter))):
        return True
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        written = io.StringIO()
        writer = csv.writer(written, delimiter=delimiter, quoting=quoting, lineterminator="\n")
        writer.writerows(rows)
        if written.getvalue() == text:
            return True
    return False
