import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from scoring import InputError, Kind, Scorer, compare
from scoring.metrics.registry import registry
from scoring.significance import classical
from scoring.significance.corrections import adjust
from scoring.significance.design import Design
from scoring.significance.procedure import Procedure, fitting_tests
from tests.strategies import QUICK_METRICS

# Few distinct values, so that there are ties and zeros.
tied_pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=14, max_size=90)
SCIPY = {
    "paired-t": stats.ttest_rel,
    "wilcoxon": stats.wilcoxon,
    "sign": lambda a, b: stats.binomtest((a > b).sum(), (a != b).sum()),
    "student-t": stats.ttest_ind,
    "welch-t": lambda a, b: stats.ttest_ind(a, b, equal_var=False),
    "mann-whitney": stats.mannwhitneyu,
}


def compared(metric, gold, outputs, documents=None, **options):
    scorer = Scorer([gold], [metric])
    scores = {name: scorer.score(output) for name, output in zip("abcdefg", outputs, strict=False)}
    return compare(scores, documents, **options)


def p_value(metric, gold, outputs, documents=None, **options):
    return compared(metric, gold, outputs, documents, **options).pair(0, 1, metric).p


@pytest.mark.parametrize("test", SCIPY)
@given(tied_pairs)
def test_classical_tests_equal_scipy(test, rows):
    ours, theirs = np.array([(0, 1), (3, 1), *rows]).T
    # In tenths, equal differences differ in their last bits, and have to be rounded to be tied.
    p = p_value("mae", np.zeros(len(ours)), [ours / 10, theirs / 10], test=test, samples=100)
    assert p == pytest.approx(SCIPY[test](ours, theirs).pvalue)


@given(tied_pairs)
def test_the_f_test_equals_scipys_distribution(rows):
    ours, theirs = np.array([(0, 1), (3, 2), *rows], float).T
    distribution = stats.f(len(ours) - 1, len(theirs) - 1)
    ratio = ours.var() / theirs.var()
    expected = 2 * min(distribution.cdf(ratio), distribution.sf(ratio))
    assert classical.f_test(ours, theirs) == (pytest.approx(expected), 0)


@given(tied_pairs)
def test_mcnemar_equals_statsmodels(rows):
    ours, theirs = (np.array([(0, 0), (5, 5), *rows]) > 1).astype(int).T
    expected = mcnemar(stats.contingency.crosstab(ours, theirs).count, exact=True).pvalue
    p = p_value("f1", [1] * len(ours), [ours, theirs], test="mcnemar", samples=100)
    assert p == pytest.approx(expected)


@pytest.mark.parametrize(("ours", "theirs"), [("holm",) * 2, ("bonferroni",) * 2, ("bh", "fdr_bh")])
def test_corrections_equal_statsmodels(ours, theirs):
    p = np.random.default_rng(3).choice([0, 1e-5, 0.001, 0.004, 0.01, 0.03, 0.2, 0.9, 1], 40)
    adjusted = adjust(np.append(p, np.nan), ours)
    assert adjusted[:-1] == pytest.approx(multipletests(p, method=theirs)[1])
    assert np.isnan(adjusted[-1])


def noisy_systems(kind, size, noises):
    """Gold, and an output for each amount of noise."""
    generator = np.random.default_rng(7)
    if kind is Kind.TRANSLATION:
        gold = generator.integers(300, size=(size, 12))
        spoiled = (gold + 999 * (generator.random(gold.shape) < noise / 2) for noise in noises)
        gold, *outputs = ([" ".join(map(str, row)) for row in side] for side in (gold, *spoiled))
        return gold, outputs
    gold = generator.integers(2 if kind is Kind.DETECTION else 3, size=size)
    outputs = [gold + generator.normal(0, 2 * noise, size) for noise in noises]
    if kind in (Kind.CLASSIFICATION, Kind.MULTILABEL):
        outputs = [output.round().clip(0, 2).astype(int) for output in outputs]
    return gold, outputs


@pytest.mark.parametrize("metric", QUICK_METRICS)
def test_every_test_works_for_every_metric(metric):
    """Identical outputs get p = 1, and a far better system wins."""
    kind = registry()[metric][0].kind
    gold, (good, bad) = noisy_systems(kind, 240, [0.08, 0.9])
    documents = [str(index // 4) for index in range(240)]
    for test, unit in itertools.product(fitting_tests(kind), ("segment", "document")):
        outputs = [bad, good, good]
        comparison = compared(metric, gold, outputs, documents, test=test, unit=unit, samples=200)
        twins = comparison.pair(1, 2, metric)
        assert (twins.p, twins.p_adjusted, twins.effect_size) == (1, 1, 0), (test, unit)
        expected = [(1, 3)] * 3 if test == "f" else [(3, 3), (1, 2), (1, 2)]
        assert [comparison.standing(at, metric).rank for at in range(3)] == expected, (test, unit)


def test_the_bootstrap_follows_its_formula():
    gold, outputs = noisy_systems(Kind.TRANSLATION, 80, [0.3, 0.33])
    scorer = Scorer([gold], ["bleu"])
    a, b = (scorer.score(output)["bleu"] for output in outputs)
    draws = np.concatenate(list(Design(Procedure(), 80).draws())).astype(int)
    assert draws.shape == (1000, 80)
    assert set(draws.sum(axis=1)) == {80}
    ours, theirs = (
        np.array([score.subset(np.repeat(np.arange(80), row)).value for row in draws])
        for score in (a, b)
    )
    gaps = ours - theirs
    extreme = (np.abs(gaps - gaps.mean()) >= abs(a.value - b.value)).sum()
    assert extreme >= 10

    comparison = compared("bleu", gold, outputs)

    assert comparison.pair(0, 1, "bleu").p == (1 + extreme) / 1001
    assert comparison.standing(0, "bleu").ci == pytest.approx(np.percentile(ours, [2.5, 97.5]))
    paired = a.segments - b.segments
    assert comparison.pair(0, 1, "bleu").effect_size == pytest.approx(
        paired.mean() / paired.std(ddof=1)
    )


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_a_clear_gap_goes_below_the_smallest_counted_p(test):
    gold, outputs = noisy_systems(Kind.TRANSLATION, 200, [0.2, 0.4])
    assert 0 < p_value("bleu", gold, outputs, test=test) < 1e-6


@pytest.mark.parametrize("metric", ["bleu", "f1", "roc-auc", "spearman"])
def test_randomization_approximates_all_swaps_of_documents(metric):
    gold, outputs = noisy_systems(registry()[metric][0].kind, 24, [0.3, 0.5])
    documents = np.arange(24) // 3
    scorer = Scorer([gold], [metric])
    gaps = []
    for swaps in itertools.product([False, True], repeat=8):
        swapped = np.array(swaps)[documents]
        a, b = (np.where(swapped, *sides).tolist() for sides in (outputs[::-1], outputs))
        gaps.append(abs(scorer.score(a)[metric].value - scorer.score(b)[metric].value))
    exact = np.mean(np.array(gaps) >= gaps[0] - 1e-9)

    p = p_value(metric, gold, outputs, documents.tolist(), test="randomization", unit="document")

    assert p == pytest.approx(exact, abs=3 * np.sqrt(exact * (1 - exact) / 10_000) + 1e-4)


def test_draws_are_the_same_on_every_machine():
    assert next(Design(Procedure(), 6).draws())[:2].tolist() == [
        [0, 3, 1, 0, 2, 0],
        [0, 2, 0, 1, 1, 2],
    ]
    assert next(iter(Design(Procedure(), 6).swaps()))[:2].tolist() == [
        [1, 1, 1, 1, 1, 1],
        [1, 1, 0, 0, 0, 1],
    ]


def test_the_unit_is_the_document_from_fifty_on():
    ids = [str(number) for number in range(50)]
    assert Design(Procedure(), 100, ids * 2).unit == "document"
    assert Design(Procedure(), 98, ids[:49] * 2).unit == "segment"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "mcnemar"}, "does not fit"),
        ({"test": "anova"}, "Unknown test"),
        ({"unit": "document"}, "names no documents"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"samples": 3}, "between 100"),
    ],
)
def test_an_unfitting_procedure_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        compared("bleu", ["a"], [["a"], ["b"]], **options)


def test_a_few_long_documents_count_as_few_units():
    documents = [str(at // 40 if at < 160 else at) for at in range(240)]
    units = 240**2 / (4 * 40**2 + 80)
    errors = np.random.default_rng(1).random((2, 240)) * [[1], [1.3]]
    comparison = compared("mae", np.zeros(240), errors, documents)
    ranking = comparison.rankings["mae"]
    t = np.ptp(ranking.values) / ranking.pairs["error"][0, 1] * np.sqrt((units - 1) / units)
    assert comparison.unit == "document"
    assert comparison.pair(0, 1, "mae").p == pytest.approx(2 * stats.t.sf(t, units - 1))
