"""Plain text: one segment, label or number on each line."""

import re
import sys
from collections.abc import Iterator
from operator import itemgetter

import webencodings

from scoring.errors import InputError, refuse
from scoring.readers.limits import DEFAULT_LIMITS, Limits

# JSON can escape these, but no database or UTF-8 file can hold them.
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE = re.compile(r".++\n?|\n")
_NOT_UTF8 = "line {} is not UTF-8 text. Save it as UTF-8."


def decode(data: bytes) -> str:
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        raise InputError(_NOT_UTF8.format(before.count("\n") + 1)) from None
    # UTF-16 without its mark is valid UTF-8, full of zeros, and would be scored as gibberish.
    if "\0" in text:
        raise InputError(_NOT_UTF8.format(text.count("\n", 0, text.index("\0")) + 1))
    return text


def with_line_feeds(text: str) -> str:
    """Turn Windows's line ends into Unix's, and an old Mac's too if the file has no others."""
    if "\r" not in text:
        return text
    text = text.replace("\r\n", "\n")
    # Excel on such a Mac still breaks the lines within a quoted cell by LF.
    first_line, _, rest = text.partition("\n")
    is_mac = "\r" in first_line and (not rest.strip() or first_line.count('"') % 2)
    return text.replace("\r", "\n") if is_mac else text


def each_line(text: str, characters: int = sys.maxsize) -> Iterator[str]:
    """Lines with their ends, one at a time, from the first so many characters."""
    return map(itemgetter(0), _LINE.finditer(text, 0, characters))


def read_lines(data: bytes, limits: Limits = DEFAULT_LIMITS) -> list[str]:
    return split_lines(with_line_feeds(decode(data)), limits)


def split_lines(text: str, limits: Limits) -> list[str]:
    """Split at line feeds. The last line needs none."""
    lines = text.split("\n", limits.segments)
    if not lines[-1]:
        lines.pop()
    if len(lines) > limits.segments:
        raise InputError(f"It has more than the limit of {limits.segments:,} lines.")
    if max(map(len, lines), default=0) > limits.segment_characters:
        refuse(
            (
                f"line {number} has {len(line):,} characters"
                for number, line in enumerate(lines, 1)
                if len(line) > limits.segment_characters
            ),
            f"The limit is {limits.segment_characters:,} in a line.",
        )
    return lines


def filled_length(lines: list[str]) -> int:
    """The number of lines, without blank ones at the end."""
    length = len(lines)
    while length and not lines[length - 1].strip():
        length -= 1
    return length


def fit_lines(lines: list[str], expected: int, measure: str = "the test set") -> list[str]:
    """Exactly `expected` lines; blank ones past that are ignored."""
    if filled_length(lines) <= expected <= len(lines):
        return lines[:expected]
    count = len(lines) if len(lines) < expected else filled_length(lines)
    fix = "There must be one line for each segment, even if it is empty, and no header."
    raise InputError(
        f"It has {count} line{'' if count == 1 else 's'}, but {measure} has {expected}. {fix}"
    )
