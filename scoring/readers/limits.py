"""How much a reader accepts."""

from dataclasses import dataclass

from scoring.errors import InputError

MEGABYTE = 10**6
# What a packed file may hold for each 100 kB of its size. It is room for the most segments of one
# repeated label, and is read in about a second.
_STEP = 100_000
_BYTES = 32 * MEGABYTE
_MARKS = 400_000
# Each starts a tag, an attribute, a field or an escape, and so costs far more than a letter.
_NOT_MARKS = bytes(set(range(256)) - set(b"<=&{[,;|\t\\"))
# These start a character such as an emoji. With one, a whole text takes four bytes for each.
_WIDE = range(0xF0, 0xF5)


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 100 * MEGABYTE
    unpacked_bytes: int = 500 * MEGABYTE
    archive_files: int = 1000
    segments: int = 2_000_000
    segment_characters: int = 100_000


DEFAULT_LIMITS = Limits()


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:g} MB"


class Budget:
    """How many bytes, marks and lines may be unpacked, so that a small file is cheap to read."""

    def __init__(self, size: int, marks: int, lines: int, limits: Limits) -> None:
        self.most_bytes = min(size, limits.unpacked_bytes)
        self.most_marks, self.most_lines, self.limits = marks, lines, limits
        self.most_wide_bytes = size
        self.size = self.marks = self.lines = self.words = 0
        self._uncounted: list[bytes] = []

    @classmethod
    def for_packed(cls, data: bytes, limits: Limits) -> Budget:
        steps = max(1, len(data) / _STEP)
        # With some to spare, for a header and blank lines.
        lines = max(limits.segments, DEFAULT_LIMITS.segments) + 1000
        budget = cls(
            size=int(steps * _BYTES),
            marks=int(steps * _MARKS),
            lines=int(steps * lines),
            limits=limits,
        )
        budget.most_wide_bytes //= 2
        return budget

    def require_room(self, size: int) -> None:
        if self.size + size > self.limits.unpacked_bytes:
            raise InputError(
                f"It unpacks to more than the limit of {megabytes(self.limits.unpacked_bytes)}."
            )
        if self.size + size > self.most_bytes:
            raise _out_of_proportion(f"{self.most_bytes // MEGABYTE} MB")

    def spend(self, data: bytes) -> None:
        self.require_room(len(data))
        self.size += len(data)
        self._uncounted.append(data)
        # Ordinary text is too short to hold too many of either, and is never counted.
        if self.size > min(self.most_marks, self.most_lines):
            self._count()

    def _count(self) -> None:
        while self._uncounted:
            data = self._uncounted.pop()
            if any(start in data for start in _WIDE):
                self.most_bytes = min(self.most_bytes, self.most_wide_bytes)
            self.marks += len(data.translate(None, _NOT_MARKS))
            self.lines += max(data.count(b"\n"), data.count(b"\r") if b"\r" in data else 0)
            self.words += data.count(b" ") + data.count(b'"')
        self.require_room(0)
        if self.marks > self.most_marks:
            raise _out_of_proportion(f"{self.most_marks:,} tags and separators")
        if self.lines > self.most_lines:
            raise _out_of_proportion(f"{self.most_lines:,} lines")
        if self.words > self.most_lines:
            raise _out_of_proportion(f"{self.most_lines:,} spaces and quotation marks")


def _out_of_proportion(limit: str) -> InputError:
    return InputError(
        f"It unpacks to more than {limit}, the limit for a packed file of its size. If that much"
        " is meant, send it unpacked, as text or CSV."
    )
