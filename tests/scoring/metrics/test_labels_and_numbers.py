import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from scoring import InputError, Scorer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def value(metric, gold, output, **options):
    return (
        Scorer([list(map(str, gold))], [metric], **options)
        .score(list(map(str, output)))[metric]
        .value
    )


def paired(first, second):
    return st.lists(st.tuples(first, second), min_size=2, max_size=30).map(
        lambda rows: list(map(list, zip(*rows, strict=True)))
    )


labels = paired(
    st.sampled_from(["a", "b", "NA", "日"]), st.sampled_from(["a", "b", "NA", "x", "y"])
)
ranked = paired(st.integers(0, 1), st.sampled_from([-1.5, 0, 0.2, 0.2, 0.7, 3]) | st.floats(0, 1))
tied_numbers = st.sampled_from([-2, 0.1, 0.1, 0.3, 1, 1e6]) | st.integers(-9, 9)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
@pytest.mark.parametrize("chosen", [None, ["b"], ["b", "a"]])
@given(labels)
def test_class_averages_equal_scikit_learn(average, chosen, pair):
    gold, output = ["a", "b", *pair[0]], ["a", "x", *pair[1]]
    options = f":average={average}" + "".join(f":label={label}" for label in chosen or [])
    official = sk.precision_recall_fscore_support(
        gold, output, beta=0.5, labels=chosen, average=average, zero_division=0
    )
    for metric, expected in zip(["precision", "recall", "f:beta=0.5"], official[:3], strict=True):
        assert value(metric + options, gold, output) == pytest.approx(100 * expected)

    (tn, fp), (fn, tp) = sk.multilabel_confusion_matrix(gold, output, labels=chosen).transpose(
        1, 2, 0
    )
    weights = {"macro": None, "micro": tn + fp, "weighted": tp + fn}[average]
    expected = 100 * np.average(tn / (tn + fp), weights=weights)
    assert value("specificity" + options, gold, output) == pytest.approx(expected)


@given(labels)
def test_accuracy_and_mcc_equal_scikit_learn(pair):
    gold, output = ["a", *pair[0]], ["a", *pair[1]]
    assert value("accuracy", gold, output) == pytest.approx(100 * sk.accuracy_score(gold, output))
    assert value("mcc", gold, output) == pytest.approx(sk.matthews_corrcoef(gold, output))


def test_a_rare_disease():
    gold = [1] * 10 + [0] * 9990
    output = [1] * 9 + [0] + [1] * 999 + [0] * 8991
    assert value("sensitivity:label=1", gold, output) == pytest.approx(90)
    assert value("specificity:label=1", gold, output) == pytest.approx(90)
    assert value("precision:label=1", gold, output) == pytest.approx(0.893, abs=5e-4)


def test_macro_and_micro_precision_differ():
    gold, output = [], []
    for label, (right, claimed) in enumerate(
        [(350, 700), (340, 400), (400, 500), (38, 40), (3, 3)]
    ):
        output += [label] * claimed
        gold += [label] * right + [(label + 1) % 5] * (claimed - right)
    assert value("precision", gold, output) == pytest.approx(82)
    assert value("precision:average=micro", gold, output) == pytest.approx(68.84, abs=5e-3)


def test_confusion_matrix_and_class_table():
    scorer = Scorer([["10", "2", "2", "2"]], ["f1", "accuracy"])
    _, [classes, matrix] = scorer.explain(["10", "10", "2", "cat"])
    assert matrix.columns[1:] == ["2", "10", "(other)"]
    assert matrix.rows == [["2", 1, 1, 1], ["10", 0, 1, 0]]
    assert classes.rows[0] == ["2", 3, 1, 100, pytest.approx(100 / 3), 50]


def test_loose_spellings_match_only_a_single_label():
    assert value("accuracy", ["Pos", "neg", 1], [" POS ", "Neg", "1.00"]) == 100
    assert value("accuracy", ["us", "US", "us", "US"], ["us", "US", "Us", "Us"]) == 50


@pytest.mark.parametrize(
    ("metric", "gold", "output", "options", "message"),
    [
        ("f1", "ab", "ac", {"labels": "ab"}, "line 2 has the unknown label 'c'"),
        ("f1", "ac", "ab", {"labels": "ab"}, "line 2 of the reference has an undeclared"),
        ("f1", "ab", "01", {}, "No line holds a label"),
        ("f1", ["a", ""], "ab", {}, "line 2 is empty"),
        ("f1:label=c", "ab", "ab", {}, "no label 'c'"),
        ("mae", "12", ["1", "0,5"], {}, "line 2 is not a number: '0,5'"),
        ("mae", "123", ["nan", "inf", "1_0"], {}, "line 1 .*; line 2 .*; line 3 "),
        ("roc-auc", ["spam", "ham"], "10", {}, "Name the positive one"),
        ("roc-auc", [-1, 0, 1], "101", {}, "Name the positive one"),
    ],
)
def test_refusals(metric, gold, output, options, message):
    with pytest.raises(InputError, match=message):
        value(metric, gold, output, **options)


def test_a_bad_reference_is_not_quoted():
    with pytest.raises(InputError, match="line 2 is not a number") as refusal:
        Scorer([["1", "secret"]], ["pearson"])
    assert "secret" not in str(refusal.value)


@given(ranked)
def test_detection_equals_scikit_learn(pair):
    gold, output = [0, 1, *pair[0]], [0.2, 0.2, *pair[1]]
    assert value("roc-auc", gold, output) == pytest.approx(sk.roc_auc_score(gold, output))
    expected = sk.average_precision_score(gold, output)
    assert value("average-precision", gold, output) == pytest.approx(expected)
    precision, recall, _ = (part[:-1] for part in sk.precision_recall_curve(gold, output))
    expected = np.mean([precision[recall >= level / 10 - 1e-12].max() for level in range(11)])
    assert value("ap-11", gold, output) == pytest.approx(expected)


@given(ranked)
def test_curves_equal_scikit_learn(pair):
    gold, output = [0, 1, *pair[0]], [0.2, 0.2, *pair[1]]
    _, [roc, precision_recall] = Scorer([gold], ["roc-auc", "ap-11"]).explain(output)
    fallout, recall, _ = sk.roc_curve(gold, output, drop_intermediate=False)
    assert (roc.x, roc.y) == (pytest.approx(fallout), pytest.approx(recall))
    assert precision_recall.y == pytest.approx(sk.precision_recall_curve(gold, output)[0][-2::-1])


def test_break_even():
    assert value("break-even", [1, 0, 1, 1, 0], [5, 4, 3, 2, 1]) == pytest.approx(2 / 3)
    # One place is left for four tied items, of which one is positive.
    assert value("break-even", [1, 1, 0, 0, 0], [5, 1, 1, 1, 1]) == pytest.approx(1.25 / 2)


def test_the_positive_label():
    assert value("roc-auc:label=spam", ["spam", "ham", "eggs"], [3, 2, 1]) == 1
    assert value("roc-auc", ["Yes", "no", "no"], [2, 3, 1]) == 0.5


@given(paired(tied_numbers, tied_numbers))
def test_regression_equals_scipy(pair):
    gold, output = pair
    official = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
    for metric, function in official.items():
        with warnings.catch_warnings(action="ignore"):
            expected = function(gold, output).statistic
        expected = None if np.isnan(expected) else pytest.approx(expected, abs=1e-9)
        assert value(metric, gold, output) == expected
    assert value("rmse", gold, output) == pytest.approx(sk.root_mean_squared_error(gold, output))
    assert value("mae", gold, output) == pytest.approx(sk.mean_absolute_error(gold, output))


def test_an_undefined_score_has_a_reason():
    score = Scorer([["1", "2", "3"]], ["pearson"]).score(["0.1"] * 3)["pearson"]
    assert (score.value, score.reason) == (None, "The output or the gold is constant.")
