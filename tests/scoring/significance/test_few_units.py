"""Test sets of fewer than 50 documents or segments."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from scoring import Scorer, compare
from scoring.metrics.scorer import Score
from scoring.readers.plain import read_lines
from scoring.reports.comparisons import comparison_json, matrix_table, pair_table, ranking_table
from scoring.significance.procedure import TESTS
from tests import needs

ON_NUMBERS = [name for name in TESTS if name != "mcnemar"]


def compared(errors, per_document=3, **options):
    """Systems with these errors on each segment, by their mean."""
    size = errors.shape[1]
    scorer = Scorer([np.zeros(size)], ["mae"])
    scores = {f"system {at}": scorer.score(row) for at, row in enumerate(errors)}
    documents = [str(at // per_document) for at in range(size)]
    return compare(scores, documents, **{"unit": "document"} | options)


def errors_of(systems, segments, step=1.0):
    noise = np.random.default_rng(5).random((systems, segments))
    return 1 + noise + step * np.arange(systems)[:, None]


@pytest.mark.parametrize("size", [1, 3])
def test_on_a_mean_over_equal_documents_the_jackknife_is_the_paired_t_test(size):
    errors = errors_of(2, 8 * size, step=0.4)
    ours, theirs = errors.reshape(2, 8, size).mean(axis=2)
    comparison = compared(errors, size)
    assert comparison.pair(0, 1, "mae").p == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    interval = stats.ttest_1samp(ours, 0).confidence_interval()
    assert comparison.standing(0, "mae").ci == pytest.approx(interval)
    effect = TTestPower().solve_power(nobs=8, alpha=0.05, power=0.8)
    detectable = effect * (ours - theirs).std(ddof=1)
    assert comparison.rankings["mae"].detectable == pytest.approx(detectable, rel=1e-4)


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_large_gaps_on_eight_documents_survive_holms_correction(test):
    comparison = compared(errors_of(8, 24), test=test)
    assert [comparison.standing(at, "mae").rank for at in range(8)] == [(n, n) for n in range(1, 9)]


def test_the_test_and_its_units_are_named():
    comparison = compared(errors_of(2, 24))
    method = comparison_json(comparison)["significance"]
    assert (method["test"], method["unit"], method["units"]) == ("jackknife", "document", 8)
    tables = (ranking_table(comparison, "mae"), matrix_table(comparison, "mae"))
    for table in (*tables, pair_table(comparison, ["mae"])):
        assert "jackknife by document (8 documents)" in " ".join(table.notes)


@pytest.mark.parametrize("test", ON_NUMBERS)
@pytest.mark.parametrize("documents", [1, 4])
def test_under_five_documents_nothing_is_tested_or_claimed(test, documents):
    comparison = compared(errors_of(2, 12), 12 // documents, test=test)
    pair, standing = comparison.pair(0, 1, "mae"), comparison.standing(0, "mae")
    assert (pair.p, pair.p_adjusted, pair.significant) == (None, None, None)
    assert (standing.ci, standing.rank) == (None, (1, 2))
    assert comparison.rankings["mae"].detectable is None
    notes = " ".join(ranking_table(comparison, "mae").notes)
    assert f"no test is possible on {documents} document" in notes
    assert "power" not in notes


@pytest.mark.parametrize("test", ["sign", "wilcoxon"])
def test_a_test_that_cannot_reach_the_level_says_so(test):
    assert compared(errors_of(4, 24), test=test).pair(0, 1, "mae").significant
    # 2⁻⁷ is above 0.05 over ten pairs.
    comparison = compared(errors_of(5, 24), test=test)
    assert {pair.significant for pair in comparison.pairs("mae")} == {None}
    assert "cannot reach α = 0.05" in comparison.method


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_so_does_resampling_on_a_few_segments(test):
    assert compared(errors_of(3, 8), unit="segment", test=test).pair(0, 2, "mae").significant
    comparison = compared(errors_of(5, 8), unit="segment", test=test)
    assert {pair.significant for pair in comparison.pairs("mae")} == {None}
    notes = " ".join(ranking_table(comparison, "mae").notes)
    assert ("no test is possible on 8 segments" in notes, "power" in notes) == (True, False)


def test_so_does_one_that_runs_on_ten_blocks():
    gold = np.arange(200) % 2
    scorer = Scorer([gold], ["f1"])
    scores = {str(at): scorer.score(gold ^ (np.arange(200) < 20 * at)) for at in range(8)}
    # 2⁻⁹ is above 0.05 over 28 pairs, and below it over 21.
    assert "no test is possible on 10 random blocks" in compare(scores, test="sign").method
    scores.popitem()
    assert compare(scores, test="sign").method.endswith("correction, on 10 random blocks")


def test_the_power_claim_holds_up_at_the_extremes():
    ranking = compared(errors_of(9, 15), alpha=1e-6).rankings["mae"]
    assert 0 < ranking.detectable < ranking.detectable_when_corrected < np.inf
    scorer = Scorer([np.zeros(1000)], ["mae"])
    scores = dict(zip("ab", map(scorer.score, errors_of(2, 1000)), strict=True))
    one_long_document = [str(min(at, 50)) for at in range(1000)]
    assert compare(scores, one_long_document).rankings["mae"].detectable is None


def test_a_gap_that_never_varies_earns_no_certainty():
    assert compared(np.array([[1.1] * 18, [2.3] * 18])).pair(0, 1, "mae").p == 2**-5


def test_an_interval_stays_on_the_metrics_scale():
    scores = {"a": Scorer([["x"] * 6], ["accuracy"]).score(["x"] * 5 + ["y"])}
    low, high = compare(scores, list("abcdef"), unit="document").standing(0, "accuracy").ci
    assert (low, high) == (pytest.approx(100 * (5 - stats.t.ppf(0.975, 5)) / 6), 100)


def test_no_power_is_claimed_for_a_test_of_another_kind():
    errors = errors_of(2, 300)
    claiming = [
        test for test in ON_NUMBERS if compared(errors, test=test).rankings["mae"].detectable
    ]
    assert claiming == ["bootstrap", "randomization"]


def test_the_power_claim_allows_for_a_few_long_documents():
    documents = [str(at // 40 if at < 160 else at) for at in range(240)]
    worth = 240**2 / (4 * 40**2 + 80)
    scorer = Scorer([np.zeros(240)], ["mae"])
    scores = dict(zip("ab", map(scorer.score, errors_of(2, 240)), strict=True))
    ranking = compare(scores, documents).rankings["mae"]
    spread = ranking.pairs["error"][0, 1] * worth / np.sqrt(worth - 1)
    assert TTestPower().power(ranking.detectable / spread, worth, 0.05) == pytest.approx(0.8, 1e-4)


@pytest.fixture(scope="module")
def wmt24():
    folder = needs.data("wmt24-en-de")
    references = [read_lines(path.read_bytes()) for path in sorted(folder.glob("reference*"))]
    scorer = Scorer(references, ["bleu"], "de")
    paths = sorted(folder.glob("systems/*"))
    scores = {path.stem: scorer.score(read_lines(path.read_bytes())) for path in paths}
    rows = [line.split("\t") for line in read_lines((folder / "documents.tsv").read_bytes())]
    domains, documents = np.array(rows).T
    return scores, domains, documents


@pytest.mark.parametrize(("domain", "left"), [("literary", 190), ("news", 215), ("social", 234)])
def test_wmt24s_domains_keep_most_pairs_and_at_most_7_percent_false_ones(wmt24, domain, left):
    scores, domains, documents = wmt24
    inside = domains == domain
    pairs = compare(scores, documents.tolist(), rows=inside).pairs("bleu")
    assert sum(pair.significant for pair in pairs) == left

    systems, ids = [each["bleu"] for each in scores.values()], documents[inside].tolist()
    units = np.unique(ids, return_inverse=True)[1]
    random, rejections = np.random.default_rng(1), []
    for _ in range(2000):
        a, b = (systems[at].statistics[inside] for at in random.choice(26, 2, replace=False))
        swaps = (random.random(units.max() + 1) < 0.5)[units, None]
        equals = {"a": np.where(swaps, a, b), "b": np.where(swaps, b, a)}
        twins = {name: {"bleu": Score.of(systems[0].metric, rows)} for name, rows in equals.items()}
        rejections.append(
            compare(twins, ids, unit="document", samples=100).pair(0, 1, "bleu").significant
        )
    assert np.mean(rejections) <= 0.07
