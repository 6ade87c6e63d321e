import krippendorff
import numpy as np
import pytest
from scipy import stats

from scoring import InputError
from scoring.human import coefficients
from scoring.human.correlation import correlate
from scoring.human.names import match_names
from scoring.human.outside import outside_metric, outside_score, outside_segments
from scoring.human.pooling import human_scores
from scoring.human.ranking import HUMAN, HumanProcedure, rank_humans
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import read_judgments
from tests.files import TABLE_AS, table_file
from tests.judged import of_lines

HEADER = ("system", "segment", "annotator", "score")
RATINGS = [HEADER, ("A", 1, "x", 1.5), ("A", 1, "y", 2.5), ("A", 2, "x", 5.0), ("B", 2, "y", 1.0)]


def read(rows, segments=3, **choices):
    return read_judgments(table_file("j.csv", rows), of_lines(segments), Choices(**choices))


def pooled(*tables, **options):
    return human_scores([(read(rows, 100), {}) for rows in tables], **options)


def values(scores):
    return dict(zip(scores.systems, scores.values.tolist(), strict=True))


@pytest.mark.parametrize("save", TABLE_AS.values(), ids=TABLE_AS)
def test_ratings_may_be_saved_in_any_way(save):
    (scores,) = human_scores([(read_judgments(save(RATINGS), of_lines(3)), {})])
    assert values(scores) == {"A": 3.5, "B": 1.0}
    assert scores.items.tolist() == [0, 1]


def test_a_column_for_each_criterion():
    rows = [("model", "line", "Adequacy", "Fluency"), ("A", 1, 4, 2), ("B", 1, 3, "")]
    assert {each.criterion: values(each) for each in pooled(rows)} == {
        "Adequacy": {"A": 4, "B": 3},
        "Fluency": {"A": 2},
    }


def test_unfamiliar_columns_can_be_chosen():
    rows = [("who", "where", "how good", "when"), ("A", 1, 4, 9), ("B", 3, 3, 9)]
    with pytest.raises(InputError, match="not clear which column holds the system"):
        read(rows)
    chosen = {"system": "who", "segment": "where", "score": "how good"}
    assert read(rows, columns=chosen).rows.raw.tolist() == [4, 3]


def test_pairwise_and_mqm_by_their_definitions():
    verdicts = enumerate(["win", "Win", "tie", "loss", "win"])
    (pairwise,) = pooled([("system", "segment", "outcome"), *(("A", *each) for each in verdicts)])
    assert values(pairwise) == {"A": 40}
    marks = [
        ("system", "seg_id", "category", "severity"),
        *[("A", 1, "Accuracy", "Major"), ("A", 1, "Style", "Minor")],
        *[("A", 2, "Fluency/Punctuation", "Minor"), ("A", 3, "Non-translation!", "Major")],
        ("A", 4, "No-error", "No-error"),
    ]
    assert values(pooled(marks)[0]) == {"A": pytest.approx(-31.1 / 4)}


def test_system_level_scores_are_ranked_without_a_test():
    comparison = rank_humans(pooled([("system", "score"), ("A", 1), ("B", 3)])[0])
    assert [each[HUMAN].rank for each in comparison.systems().values()] == [(1, 1), (2, 2)]
    assert not next(comparison.pairs(HUMAN)).significant


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("A", 3, "x", "good"), "line 6 has the score 'good'"),
        (("", 3, "x", 1), "line 6 names no system"),
        (("Total", "n/a", "x", 1), "line 6 has the segment 'n/a'"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=message):
        read([*RATINGS, row])


def test_rows_that_two_files_share_count_once():
    (scores,) = pooled(RATINGS, [*RATINGS, ("B", 1, "x", 3.0)])
    assert scores.judgments.tolist() == [3, 2]


def test_z_scores_even_out_annotators():
    rows = [
        HEADER,
        ("A", 1, "kind", 90),
        ("B", 1, "kind", 80),
        ("A", 2, "x", 20),
        ("B", 2, "x", 10),
    ]
    assert values(pooled(rows, standardize=True)[0]) == pytest.approx(
        {"A": 0.5**0.5, "B": -(0.5**0.5)}
    )


def test_names_are_never_guessed():
    judged = ["A", "B.3", "C.1", "C.2", "d", "GPT-3.5"]
    assert match_names(judged, {"A", "B", "C", "D", "GPT-3.5", "GPT-3"}) == {
        **{"A": "A", "B.3": "B", "GPT-3.5": "GPT-3.5"},
        **dict.fromkeys(["C.1", "C.2", "d"]),
    }


def test_agreement_equals_krippendorffs_package():
    ratings = np.random.default_rng(1).integers(1, 6, (3, 40)).astype(float)
    ratings[1] = np.clip(ratings[0] + ratings[1] // 4, 1, 5)
    ratings[2, :25] = ratings[1, :5] = np.nan
    rows = [
        ("A", item + 1, who, score) for (who, item), score in np.ndenumerate(ratings) if score > 0
    ]
    assert pooled([HEADER, *rows])[0].agreement == pytest.approx(krippendorff.alpha(ratings))


@pytest.fixture
def judged():
    """Six systems on 80 segments, and an error rate that follows the ratings."""
    random = np.random.default_rng(2)
    matrix = (random.normal(size=(6, 80)) + np.arange(6)[:, None] / 4).round(3)
    errors = random.normal(size=matrix.shape) - matrix
    rows = [(f"S{at}", line + 1, "x", score) for (at, line), score in np.ndenumerate(matrix)]
    metric = outside_metric("errors", higher_wins=False)
    scores = {f"S{at}": {"errors": outside_score(metric, row)} for at, row in enumerate(errors)}
    return pooled([HEADER, *rows])[0], scores, matrix, errors


@pytest.mark.parametrize("two_sided", [False, True])
def test_shared_segments_get_wilcoxons_test(judged, two_sided):
    human, _, matrix, _ = judged
    pair = rank_humans(human, HumanProcedure(two_sided=two_sided)).pair(3, 1, HUMAN)
    side = "two-sided" if two_sided else "greater"
    assert pair.p == pytest.approx(
        stats.wilcoxon((matrix[3] - matrix[1]).round(9), alternative=side)[1]
    )


@pytest.mark.parametrize(("segments", "scale"), [(5, 3), (8, 3), (9, 1000), (13, 5), (14, 5)])
def test_few_segments_with_ties_get_scipys_p(segments, scale):
    matrix = np.random.default_rng(segments).integers(scale, size=(2, segments))
    rows = [(f"S{at}", line + 1, "x", score) for (at, line), score in np.ndenumerate(matrix)]
    low, high = np.argsort(matrix.mean(axis=1))
    expected = stats.wilcoxon(matrix[high] - matrix[low], alternative="greater").pvalue
    assert rank_humans(pooled([HEADER, *rows])[0]).pair(high, low, HUMAN).p == pytest.approx(
        expected
    )


def test_correlations_equal_scipys_with_error_rates_negated(judged):
    human, scores, matrix, errors = judged
    figures = {(each.level, each.statistic): each for each in correlate(human, scores).correlations}
    systems, segments = (-errors.mean(1), matrix.mean(1)), (-errors.ravel(), matrix.ravel())
    pearson = stats.pearsonr(*systems)
    assert figures["system", "pearson"].value == pytest.approx(pearson[0])
    assert figures["system", "pearson"].ci == pytest.approx(tuple(pearson.confidence_interval()))
    assert figures["system", "spearman"].value == pytest.approx(stats.spearmanr(*systems)[0])
    tau = stats.kendalltau(*systems)[0]
    assert figures["system", "pairwise_accuracy"].value == pytest.approx((1 + tau) / 2)
    assert figures["segment", "kendall"].value == pytest.approx(stats.kendalltau(*segments)[0])
    assert (figures["system", "kendall"].n, figures["segment", "pearson"].n) == (6, 480)


def test_a_metric_that_equals_the_ratings_has_perfect_soft_accuracy(judged):
    human, _, matrix, _ = judged
    metric = outside_metric("same", higher_wins=True)
    scores = {f"S{at}": {"same": outside_score(metric, row)} for at, row in enumerate(matrix)}
    assert [each.value for each in correlate(human, scores).correlations] == pytest.approx([1] * 7)


def test_fewer_than_three_systems_are_undefined(judged):
    correlations = correlate(*judged[:2], leave_out=["S0", "S1", "S2", "S3"]).correlations
    assert {(each.value, each.n) for each in correlations if each.level == "system"} == {(None, 2)}


def test_williamss_test_keeps_its_level():
    random, rejections = np.random.default_rng(3), 0
    for _ in range(2000):
        human, shared, *noise = random.normal(size=(4, 20))
        r = np.corrcoef([human, human + shared + noise[0], human + shared + noise[1]])
        rejections += coefficients.williams(r[0, 1], r[0, 2], r[1, 2], 20) < 0.05
    assert 70 < rejections < 130


def test_outside_scores_must_cover_the_same_segments():
    rows = [("system", "segment", "score"), ("A", 1, 0.5), ("A", 2, 0.7), ("B", 1, 0.1)]
    with pytest.raises(InputError, match="'B' lacks 1 segments"):
        outside_segments(read(rows), 3)
