"""How much a reader accepts."""

from dataclasses import dataclass

MEGABYTE = 10**6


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
