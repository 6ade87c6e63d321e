"""Defaults and choices that several models share."""

import json
import secrets
from zoneinfo import ZoneInfo

from django.db import models
from django.utils.crypto import get_random_string

ANYWHERE_ON_EARTH = ZoneInfo("Etc/GMT+12")  # That is, 12 hours behind UTC.
MARKDOWN = "Markdown. HTML is shown as text."


def random_key() -> str:
    """A public id that, unlike a serial number, says nothing of how many there are."""
    return get_random_string(10, "abcdefghjkmnpqrstuvwxyz23456789")


def random_secret() -> str:
    return secrets.token_urlsafe(24)


def random_seed() -> int:
    return secrets.randbits(62)


class FiguresDecoder(json.JSONDecoder):
    """Reads stored JSON that holds scores, in which a huge number is always a float.

    PostgreSQL spells 1e+38 out in digits, which would otherwise come back as an integer.
    """

    def __init__(self) -> None:
        super().__init__(parse_int=self._number)

    @staticmethod
    def _number(digits: str) -> float:
        # From here on, Python writes a float with an exponent.
        return float(digits) if abs(int(digits)) >= 10**16 else int(digits)


class TestLabel(models.TextChoices):
    CLOSED = "closed", "Closed test (on training data)"
    OPEN = "open", "Open test (on unseen data)"
