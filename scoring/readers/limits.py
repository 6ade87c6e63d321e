"""How much a reader accepts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    segments: int = 2_000_000
    segment_characters: int = 100_000


DEFAULT_LIMITS = Limits()
