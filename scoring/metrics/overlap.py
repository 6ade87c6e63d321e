"""N-gram counts in the form that the metrics built on them need."""

from typing import NamedTuple

import numpy as np

from scoring import kernels
from scoring.arrays import Array
from scoring.tokenizers.text import Tokens

_UNWEIGHTED = np.empty((0, 0))


class Matches(NamedTuple):
    each: Array  # segments × references × orders
    pooled: Array  # segments × orders, clipped by the maximum over references


def match(
    output: Tokens, references: Tokens, orders: int, information: Array = _UNWEIGHTED
) -> Matches:
    return Matches(*kernels.ngrams.match(*output, *references, orders, information))


def ngram_totals(lengths: Array, orders: int) -> Array:
    """How many n-grams of each order fit in each length; the orders are a new last axis."""
    return np.asarray(np.maximum(lengths[..., None] - np.arange(orders), 0))
