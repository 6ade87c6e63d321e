"""What an organizer can say about a file of judgments. It is apart so that it loads no pandas."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from scoring.errors import InputError, quoted

ROLES = (
    "system",
    "segment",
    "document",
    "score",
    "annotator",
    "criterion",
    "category",
    "subcategory",
    "severity",
    "pair",
    "source_lang",
    "target_lang",
)
# In place of a heading, it says that no column has the role.
NO_COLUMN = "none"


@dataclass(frozen=True)
class Choices:
    # For any of the `ROLES`, a heading, a column's number from 1, or `NO_COLUMN`.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The criterion, if the file names none. A metric's name picks it from a file of several.
    name: str = ""
    first_segment: int | None = None
    # MQM weights in place of the defaults, by severity, category or severity:category.
    weights: Mapping[str, float] = field(default_factory=dict)
    is_metric: bool = False


def parse_weights(texts: Iterable[str]) -> dict[str, float]:
    """From texts such as `critical=10`."""
    weights = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        try:
            weights[name.strip()] = float(number)
        except ValueError:
            raise InputError(f"{quoted(text)} is no weight. Write one as in critical=10.") from None
    require_sound_weights(weights)
    return weights


def require_sound_weights(weights: Mapping[str, float]) -> None:
    for name, weight in weights.items():
        if not any(map(str.isalnum, name)) or not (math.isfinite(weight) and 0 <= weight <= 1000):
            raise InputError("A weight has a name and a number from 0 to 1000, as in critical=10.")
