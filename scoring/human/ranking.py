"""The human ranking. By default it is tested as WMT does: one-sided and uncorrected."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.human.scores import HumanScores
from scoring.metrics.description import Description
from scoring.metrics.scale import Scale
from scoring.significance.classical import differences, from_scipy
from scoring.significance.comparison import Comparison
from scoring.significance.pairs import UNTESTED_PAIR, effect_sizes
from scoring.significance.procedure import CORRECTIONS, TESTS, Procedure
from scoring.significance.ranking import SYSTEM_LEVEL, Basis, rank
from scoring.significance.units import FEWEST_TESTABLE

HUMAN = "human"
HUMAN_TESTS = ("auto", "wilcoxon", "mann-whitney")
# Systems share their segments if every two have this much of theirs in common.
SHARED = 0.95
# Up to this many, SciPy's Wilcoxon test is exact too, but with ties takes up to a second a pair.
_FEW_SEGMENTS = 13


@dataclass(frozen=True)
class HumanProcedure:
    test: str = "auto"
    two_sided: bool = False
    correction: str = "none"
    alpha: float = 0.05

    def __post_init__(self) -> None:
        if self.test not in HUMAN_TESTS:
            raise InputError(f"The test of human scores is one of {', '.join(HUMAN_TESTS)}.")
        self.ranks()

    def ranks(self) -> Procedure:
        return Procedure(correction=self.correction, alpha=self.alpha)

    def basis(self, test: str, two_sided: bool, segments: int) -> Basis:
        if not test:
            return SYSTEM_LEVEL
        return Basis(
            f"{TESTS[test].title} by segment ({segments:,} judged),"
            f" {'two' if two_sided else 'one'}-sided, α = {self.alpha:g},"
            f" with {CORRECTIONS[self.correction]}"
        )


def describe_scores(scores: HumanScores) -> Description:
    is_small = scores.standardized or np.abs(scores.values).max() < 1
    form = "z" if scores.standardized else "raw"
    signature = f"human:{scores.criterion}|kind:{scores.kind}|scores:{form}"
    scale = Scale.HUMAN if is_small else Scale.HUMAN_POINTS
    return Description(
        title=scores.criterion,
        signature=signature,
        higher_is_better=True,
        scale=scale,
        undefined_reason="It was not judged.",
    )


def _shared_segments(scores: HumanScores) -> Array:
    """For every two systems, on how many segments both were judged."""
    judged = (~np.isnan(scores.matrix)).astype(np.float32)
    return np.asarray(judged @ judged.T)


def testable_pairs(scores: HumanScores, test: str) -> Array:
    """Which pairs have enough judged segments: shared ones, if the test is paired."""
    shared = _shared_segments(scores)
    if test != "wilcoxon":
        shared = np.minimum.outer(shared.diagonal(), shared.diagonal())
    return np.asarray(shared >= FEWEST_TESTABLE)


def choose_test(scores: HumanScores, test: str) -> str:
    if scores.kind == "system":
        return ""
    if test != "auto":
        return test
    shared = _shared_segments(scores)
    most = np.maximum.outer(shared.diagonal(), shared.diagonal())
    return "wilcoxon" if (shared >= SHARED * most).all() else "mann-whitney"


def mean_intervals(scores: HumanScores) -> Array:
    """Student's 95% interval of each system's mean over segments."""
    from scipy.special import stdtrit

    margins = np.full(len(scores.systems), np.nan)
    for at, row in enumerate(scores.matrix):
        judged = row[~np.isnan(row)]
        if len(judged) > 1:
            margins[at] = stdtrit(len(judged) - 1, 0.975) * judged.std(ddof=1) / len(judged) ** 0.5
    return np.column_stack([scores.values - margins, scores.values + margins])


def human_pairs(scores: HumanScores, test: str, two_sided: bool) -> Array:
    """Test every pair of systems.

    A one-sided p is for the claim that the system with the higher mean is the better one.
    """
    count = len(scores.systems)
    pairs = np.full((count, count), UNTESTED_PAIR)
    if not test:
        return pairs
    is_testable = testable_pairs(scores, test)
    for high, low in combinations(np.argsort(-scores.values, kind="stable"), 2):
        if not is_testable[high, low]:
            continue
        ours, theirs = scores.matrix[high], scores.matrix[low]
        p = _p_of_greater(ours, theirs, test)
        lead = 1 if p < 0.5 else 0
        if two_sided:
            p = min(1.0, 2 * p, 2 * _p_of_greater(theirs, ours, test))
        (effect,) = effect_sizes(ours, [theirs])
        pairs[high, low], pairs[low, high] = (p, lead, effect, 0), (p, -lead, -effect, 0)
    return pairs


def _p_of_greater(ours: Array, theirs: Array, test: str) -> float:
    if np.array_equal(ours, theirs, equal_nan=True):
        return 1.0
    if test == "wilcoxon":
        gaps = differences(ours, theirs)
        if len(gaps) <= _FEW_SEGMENTS:
            return _exact_wilcoxon(gaps)
        p = from_scipy("wilcoxon", gaps, alternative="greater").pvalue if gaps.any() else 1
    else:
        samples = (side[~np.isnan(side)] for side in (ours, theirs))
        p = from_scipy("mannwhitneyu", *samples, alternative="greater").pvalue
    return 1.0 if np.isnan(p) else float(p)


def _exact_wilcoxon(gaps: Array) -> float:
    """The share of all ways to sign the ranks in which the positive ones sum to as much or more."""
    gaps = gaps[gaps != 0]
    sizes = np.abs(gaps)
    # Twice the ranks, so that the mean rank of a tie is whole.
    ranks = (sizes[:, None] > sizes).sum(axis=1) + (sizes[:, None] >= sizes).sum(axis=1) + 1
    sums = np.zeros(1, int)
    for each in ranks:
        sums = np.concatenate([sums, sums + each])
    return float((sums >= ranks[gaps > 0].sum()).mean())


def rank_humans(scores: HumanScores, procedure: HumanProcedure | None = None) -> Comparison:
    """Rank the judged systems, as a comparison whose only metric is `HUMAN`."""
    procedure = procedure or HumanProcedure()
    test = choose_test(scores, procedure.test)
    size = len(scores.items)
    ranking = rank(
        metric=describe_scores(scores),
        values=scores.values,
        intervals=mean_intervals(scores),
        pairs=human_pairs(scores, test, procedure.two_sided),
        procedure=procedure.ranks(),
        basis=procedure.basis(test, procedure.two_sided, size),
    )
    return Comparison(
        names=scores.systems,
        rankings={HUMAN: ranking},
        procedure=procedure.ranks(),
        unit="segment",
        segments=size,
    )
