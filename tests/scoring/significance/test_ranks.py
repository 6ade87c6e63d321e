import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import NormalIndPower

from scoring import InputError, Scorer, compare
from scoring.metrics.description import Description
from scoring.readers.plain import read_lines
from scoring.significance.folds import rank_across_folds
from scoring.significance.overall import overall_ranking
from scoring.significance.pairs import PAIR
from scoring.significance.power import detectable_difference, segments_needed
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import rank
from tests import needs

BLEU = Description("BLEU", "", True, "0–100", "")
WER = Description("WER", "", False, "0–100+", "")
AUC = Description("AUC", "", True, "0–1", "")
NIST = Description("NIST", "", True, "raw", "")


def ranked(values, higher, metric=BLEU):
    """`higher` lists the pairs in which the test finds the first significantly higher."""
    pairs = np.zeros((len(values), len(values)), PAIR)
    pairs["p"] = 0.5
    for a, b in higher:
        pairs[a, b], pairs[b, a] = (1e-9, 1, 0, 0), (1e-9, -1, 0, 0)
    ranking = rank(metric, np.array(values, float), np.zeros((len(values), 2)), pairs, Procedure())
    return ranking.ranks.tolist(), ranking.clusters.tolist()


def test_a_line_needs_everything_above_to_beat_everything_below():
    ranks, clusters = ranked([40, 30, 20, 10], [(0, 2), (0, 3), (1, 3), (2, 3)])
    assert ranks == [[1, 2], [1, 3], [2, 3], [4, 4]]
    assert clusters == [1, 1, 1, 2]


def test_the_lower_error_rate_wins():
    assert ranked([40, 30], [(0, 1)], WER) == ([[2, 2], [1, 1]], [2, 1])


def test_a_test_that_contradicts_the_scores_gives_no_win():
    assert ranked([40, 30], [(1, 0)]) == ([[1, 2], [1, 2]], [1, 1])


def test_a_system_without_a_score_has_no_rank_and_counts_in_no_range():
    # 0 stands for none.
    assert ranked([np.nan, 30, 20], [], WER) == ([[0, 0], [1, 2], [1, 2]], [0, 1, 1])
    assert ranked([30, np.nan, 20], [(0, 1), (0, 2)]) == ([[1, 1], [0, 0], [2, 2]], [1, 0, 2])
    assert ranked([np.nan, np.nan], []) == ([[0, 0], [0, 0]], [0, 0])


@pytest.mark.parametrize(("method", "last"), [("arithmetic", 10), ("rank", 2)])
def test_a_team_with_no_score_in_any_task_has_no_overall_rank(method, last):
    tasks = [(BLEU, {"none": None, "a": 30, "b": 20}), (BLEU, {"none": None, "a": 40})]
    _, second, third = overall_ranking(tasks, method)
    assert (second, third) == (("b", 2, last, 1), ("none", None, None, 0))


def test_teams_that_wait_for_a_score_take_no_place_from_the_others():
    both = {"a": 30, "b": 20, "late": 40, "later": 25}
    tasks = [(BLEU, both), (BLEU, both), (BLEU, {"b": 10, "late": None, "later": None})]
    assert overall_ranking(tasks, "rank", unfinished={"late", "later"}) == [
        ("a", 1, pytest.approx(4 / 3), 2),
        ("b", 2, pytest.approx(5 / 3), 3),
        ("late", None, None, 2),
        ("later", None, None, 2),
    ]


def test_holm_leaves_about_287_of_wmt24s_325_pairs():
    folder = needs.data("wmt24-en-de")
    references = [read_lines(path.read_bytes()) for path in sorted(folder.glob("reference*"))]
    scorer = Scorer(references, ["bleu"], "de")
    scores = {
        path.stem: scorer.score(read_lines(path.read_bytes())) for path in folder.glob("systems/*")
    }
    rows = read_lines((folder / "documents.tsv").read_bytes())
    pairs = list(compare(scores, [row.split("\t")[1] for row in rows]).pairs("bleu"))
    assert len(pairs) == 325
    assert sum(pair.significant for pair in pairs) == pytest.approx(287, abs=3)


def test_power_equals_statsmodels():
    effect = NormalIndPower().solve_power(nobs1=400, alpha=0.05, power=0.8, ratio=0)
    detectable = detectable_difference(1 / np.sqrt(400), 0.05)
    assert detectable == pytest.approx(effect, rel=1e-4)
    assert segments_needed(detectable / 2, detectable, 400) == 1600


def test_folds_are_compared_by_the_paired_t_test():
    scores = np.array([[70, 72, 68, 75, 71], [69, 69, 67, 71, 70], [70, 72, 68, 75, 71]], float)
    ranking = rank_across_folds(BLEU, scores, Procedure(correction="none"))
    official = stats.ttest_rel(scores[0], scores[1])
    assert ranking.pairs["p"][0, 1:].tolist() == [pytest.approx(official.pvalue), 1]
    assert ranking.intervals[0] == pytest.approx(
        stats.ttest_1samp(scores[0], 0).confidence_interval()
    )
    assert ranking.ranks.tolist() == [[1, 2], [3, 3], [1, 2]]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("arithmetic", {"a": 170 / 3, "b": 160 / 3, "c": 50 / 3}),
        ("geometric", {"b": stats.gmean([40, 60, 60]), "a": stats.gmean([10, 80, 80]), "c": 0}),
        ("harmonic", {"b": stats.hmean([40, 60, 60]), "a": stats.hmean([10, 80, 80]), "c": 0}),
        ("rank", {"a": 5 / 3, "b": 2, "c": 7 / 3}),
    ],
)
def test_overall_ranking(method, expected):
    tasks = [
        (BLEU, {"a": 10, "b": 40, "c": 50}),
        (WER, {"a": 20, "b": 40}),
        (AUC, {"a": 0.8, "b": 0.6, "c": None}),
    ]
    places = overall_ranking(tasks, method)
    assert [(place.entrant, place.rank) for place in places] == list(
        zip(expected, (1, 2, 3), strict=True)
    )
    assert [place.value for place in places] == pytest.approx(list(expected.values()))


def test_unbounded_scores_can_be_combined_by_rank_only():
    tasks = [(NIST, {"a": 7.0, "b": 7.0, "c": 5.0})]
    assert [(place.rank, place.value) for place in overall_ranking(tasks, "rank")] == [
        *[(1, 1.5), (1, 1.5), (3, 3)]
    ]
    with pytest.raises(InputError, match="no common scale"):
        overall_ranking(tasks, "arithmetic")
