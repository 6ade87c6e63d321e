"""Compiled loops over flat integer arrays.

Text arrives as `items` with `offsets`: segment i is `items[offsets[i]:offsets[i + 1]]`. With R
references, those of segment i are rows i * R to i * R + R - 1.

Numba takes half a second to load, so a module is imported only when it is first used as an
attribute of this package.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoring.kernels import (
        concordance,
        edit_distance,
        meteor,
        ngrams,
        ribes,
        splitting,
        ter,
        vocabulary,
    )

__all__ = [
    "concordance",
    "edit_distance",
    "meteor",
    "ngrams",
    "ribes",
    "splitting",
    "ter",
    "vocabulary",
]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
