"""When a board can have no test at all, and the words for why."""

import math

import numpy as np

from scoring.significance.corrections import adjust
from scoring.significance.procedure import CORRECTIONS, TESTS, Procedure
from scoring.significance.units import ENOUGH_UNITS, FEWEST_TESTABLE, Units


def obstacle(procedure: Procedure, units: Units, pairs: int) -> str:
    """Why no difference could be significant, however large; empty if one could."""
    if not units.count:
        return "no test is possible, as no segment is scored"
    if not units.are_testable:
        return f"no test is possible on {units}, as it takes {FEWEST_TESTABLE} or more"
    floor = _smallest_p(procedure.test, units) if units.count < ENOUGH_UNITS else 0
    if (
        floor
        and pairs
        and adjust(np.full(pairs, floor), procedure.correction)[0] >= procedure.alpha
    ):
        return (
            f"no test is possible on {units} with the {TESTS[procedure.test].title}, which cannot"
            f" reach α = {procedure.alpha:g} there with {CORRECTIONS[procedure.correction]} over"
            f" {pairs:,} pair{'' if pairs == 1 else 's'}"
        )
    return ""


def _smallest_p(test: str, units: Units) -> float:
    """What a test gives when every unit favours the same system; 0 if it has no such floor."""
    count = units.count
    if test == "mcnemar" and units.name == "document":
        return math.erfc(math.sqrt((count - 1) / 2))
    is_counted = test in ("bootstrap", "randomization") and not units.are_few_documents
    if is_counted or test in ("sign", "wilcoxon", "mcnemar"):
        return 2.0 ** (1 - count)
    if test == "mann-whitney":
        # With ties, SciPy uses a normal curve, which can go below the exact figure.
        return min(2 / math.comb(2 * count, count), math.erfc(math.sqrt(count - 0.5)))
    return 0
