"""How systems are compared: the test, its unit, the level and the correction."""

from dataclasses import dataclass
from typing import NamedTuple

from scoring.errors import InputError, quoted
from scoring.metrics.contract import Kind
from scoring.significance.units import Units

BOOTSTRAP_SAMPLES = 1000
RANDOMIZATION_TRIALS = 10_000
MOST_SAMPLES = 1_000_000
DEFAULT_SEED = 12345


class TestInfo(NamedTuple):
    title: str
    paired: bool = True
    kinds: tuple[Kind, ...] = tuple(Kind)


TESTS = {
    "bootstrap": TestInfo("paired bootstrap"),
    "randomization": TestInfo("approximate randomization"),
    "paired-t": TestInfo("paired t test"),
    "wilcoxon": TestInfo("Wilcoxon signed-rank test"),
    "sign": TestInfo("sign test"),
    "mcnemar": TestInfo(
        "McNemar's test", kinds=(Kind.CLASSIFICATION, Kind.MULTILABEL, Kind.TAGGING)
    ),
    "student-t": TestInfo("Student's t test", paired=False),
    "welch-t": TestInfo("Welch's t test", paired=False),
    "mann-whitney": TestInfo("Mann-Whitney U test", paired=False),
    "f": TestInfo("F test of variances", paired=False),
}
JACKKNIFE = "jackknife"
# Those that can be chosen, and the one that stands in for the bootstrap.
TESTS_IN_USE = {JACKKNIFE: TestInfo("Student's t test on the jackknife"), **TESTS}
CORRECTIONS = {
    "holm": "Holm's correction",
    "bonferroni": "Bonferroni's correction",
    "bh": "the Benjamini-Hochberg correction",
    "none": "no correction",
}
UNITS = ("auto", "segment", "document")


def fitting_tests(kind: Kind) -> list[str]:
    return [name for name, info in TESTS.items() if kind in info.kinds]


def name_in_use(test: str, units: Units | None) -> str:
    """The name of the test that is run on these units when `test` is asked for."""
    return JACKKNIFE if test == "bootstrap" and units and units.are_few_documents else test


@dataclass(frozen=True)
class Procedure:
    """The choices behind a comparison.

    `samples` sets the resamples of the bootstrap, or the trials if the test is randomization.
    """

    test: str = "bootstrap"
    unit: str = "auto"
    correction: str = "holm"
    alpha: float = 0.05
    samples: int | None = None
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        for option, known in (("test", TESTS), ("unit", UNITS), ("correction", CORRECTIONS)):
            if getattr(self, option) not in known:
                given = quoted(getattr(self, option))
                raise InputError(f"Unknown {option} {given}. Use one of {', '.join(known)}.")
        if not 0 < self.alpha < 1:
            raise InputError("alpha must lie between 0 and 1.")
        if self.samples is not None and not 100 <= self.samples <= MOST_SAMPLES:
            raise InputError(f"samples must be between 100 and {MOST_SAMPLES:,}.")
        if self.seed < 0:
            raise InputError("seed cannot be negative.")

    @property
    def resamples(self) -> int:
        chosen = None if self.test == "randomization" else self.samples
        return chosen or BOOTSTRAP_SAMPLES

    @property
    def trials(self) -> int:
        chosen = self.samples if self.test == "randomization" else None
        return chosen or RANDOMIZATION_TRIALS

    def require_fit(self, kind: Kind) -> None:
        if self.test not in fitting_tests(kind):
            others = ", ".join(fitting_tests(kind))
            raise InputError(f"{TESTS[self.test].title} does not fit {kind} metrics. Use {others}.")

    def describe(self, units: Units) -> str:
        """The procedure in words, as in "paired bootstrap (1,000 resamples) by document …"."""
        test = name_in_use(self.test, units)
        effort = {
            "bootstrap": f" ({self.resamples:,} resamples)",
            "randomization": f" ({self.trials:,} trials)",
        }.get(test, "")
        return (
            f"{TESTS_IN_USE[test].title}{effort} by {units.name} ({units}), two-sided,"
            f" α = {self.alpha:g}, with {CORRECTIONS[self.correction]}"
        )
