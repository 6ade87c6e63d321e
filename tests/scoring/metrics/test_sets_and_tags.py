"""Label sets and word tags, against scikit-learn."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar

from leaderboard.models.packing import pack_counts, unpack_counts
from scoring import InputError, Score, Scorer, compare
from scoring.metrics.registry import look_up
from scoring.significance.design import Design
from scoring.significance.procedure import TESTS, Procedure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LABELS = ["anger", "fear", "joy", "a,b", "never"]
AVERAGES = ["macro", "micro", "weighted"]
SIZE = 120


def as_line(labels):
    file = io.StringIO()
    csv.writer(file).writerow(labels)
    return file.getvalue().removesuffix("\r\n")


def as_lines(matrix, labels=LABELS):
    return [as_line([labels[at] for at in np.flatnonzero(row)]) for row in matrix]


def matrices(seed=0, systems=1):
    random = np.random.default_rng(seed)
    gold = random.random((SIZE, 5)) < [0.5, 0.3, 0.2, 0.02, 0]
    noises = (random.random(gold.shape) < [0.2, 0.2, 0.1, 0.02, 0] for _ in range(systems))
    return gold, *(gold ^ noise for noise in noises)


def tag_lists(seed=0, systems=1):
    random = np.random.default_rng(seed)
    gold = [random.choice(["OK", "BAD", "X"], random.integers(9)).tolist() for _ in range(SIZE)]
    wrong = ["OK", "BAD", "X", "odd"]
    return gold, *(
        [
            [tag if random.random() < 0.7 else str(random.choice(wrong)) for tag in line]
            for line in gold
        ]
        for _ in range(systems)
    )


def spaced(lists):
    return list(map(" ".join, lists))


def value(metric, gold, output, kind="multilabel", **options):
    return Scorer([gold], [metric], kind=kind, **options).score(output)[metric].value


def official(gold, output, average, chosen):
    options = {"average": average, "labels": chosen, "zero_division": 0}
    rates = sk.precision_recall_fscore_support(gold, output, beta=0.5, **options)
    names = ["precision", "recall", "f:beta=0.5", "f1"]
    return dict(zip(names, [*rates[:3], sk.f1_score(gold, output, **options)], strict=True))


def assert_stored_rows_give(score, rows, expected):
    rebuilt = Score.of(score.metric, unpack_counts(pack_counts(score.statistics)))
    weights = np.bincount(rows, minlength=SIZE)[None].astype(float)
    assert rebuilt.subset(rows).value == pytest.approx(expected), score.signature
    assert score.metric.aggregate(score.statistics, weights) == pytest.approx([expected])


PICKS = [np.arange(SIZE), np.arange(3, 12), np.random.default_rng(0).integers(SIZE, size=SIZE)]


@pytest.mark.parametrize("average", [*AVERAGES, "samples"])
@pytest.mark.parametrize("chosen", [None, [2], [3, 0, 4]])
def test_label_sets_equal_scikit_learn_on_indicator_matrices(average, chosen):
    gold, output = matrices()
    options = f":average={average}" + "".join(f":label={LABELS[at]}" for at in chosen or [])
    for rows in PICKS:
        ours, theirs = gold[rows], output[rows]
        expected = official(ours, theirs, average, chosen)
        expected["jaccard"] = sk.jaccard_score(
            ours, theirs, average=average, labels=chosen, zero_division=int(average == "samples")
        )
        by_item = average == "samples"
        table = sk.multilabel_confusion_matrix(ours, theirs, labels=chosen, samplewise=by_item)
        (tn, fp), (fn, tp) = table.transpose(1, 2, 0)
        weights = {"micro": tn + fp, "weighted": tp + fn}.get(average)
        expected["specificity"] = np.average(tn / np.maximum(tn + fp, 1), weights=weights)
        expected = {name + options: figure for name, figure in expected.items()}
        expected["accuracy"] = sk.accuracy_score(ours, theirs)
        scorer = Scorer([as_lines(gold)], expected, kind="multilabel", labels=LABELS)
        for spec, score in scorer.score(as_lines(output)).items():
            assert_stored_rows_give(score, rows, 100 * expected[spec])
            assert "|kind:multilabel|" in score.signature


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("chosen", [None, ["BAD"], ["OK", "BAD"]])
@pytest.mark.parametrize("unlabelled", [None, "X"])
def test_tags_equal_scikit_learn_on_the_pooled_words(average, chosen, unlabelled):
    gold, output = tag_lists()
    options = f":average={average}" + "".join(f":label={label}" for label in chosen or [])
    for rows in PICKS:
        words = [pair for row in rows for pair in zip(gold[row], output[row], strict=True)]
        ours, theirs = zip(*(pair for pair in words if pair[0] != unlabelled), strict=True)
        expected = official(ours, theirs, average, chosen)
        (tn, fp), (fn, tp) = sk.multilabel_confusion_matrix(ours, theirs, labels=chosen).transpose(
            1, 2, 0
        )
        weights = {"micro": tn + fp, "weighted": tp + fn}.get(average)
        expected["specificity"] = np.average(tn / (tn + fp), weights=weights)
        expected = {name + options: 100 * figure for name, figure in expected.items()}
        expected["accuracy"] = 100 * sk.accuracy_score(ours, theirs)
        expected["mcc"] = sk.matthews_corrcoef(ours, theirs)
        scorer = Scorer([spaced(gold)], expected, kind="tagging", unlabelled=unlabelled)
        for spec, score in scorer.score(spaced(output)).items():
            assert_stored_rows_give(score, rows, expected[spec])
            assert ("|kind:tagging|unlabelled:X|" in score.signature) == bool(unlabelled)


def test_an_unknown_label_is_a_class_of_its_own_unless_the_labels_are_declared():
    gold, output = ["a,1", "1", ""], ["A,x", "1.0,y,1", "x"]
    matrix = [[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    expected = sk.f1_score([[1, 1, 0, 0], [0, 1, 0, 0], [0] * 4], matrix, average="macro")
    assert value("f1", gold, output) == pytest.approx(100 * expected)
    with pytest.raises(InputError, match="line 1 has the unknown label 'x'; line 2"):
        value("f1", gold, output, labels=["a", "1"])


@pytest.mark.parametrize(
    "line",
    [
        *["fear, anger", "anger,fear,anger,", '"anger","fear"', '["anger", "fear"]'],
        *["['anger', 'fear']", "['anger' 'fear']", "('anger', 'fear')", "{'anger', 'fear'}"],
        *["[np.str_('anger'), np.str_('fear')]", "anger;fear", "anger | fear", "Anger fear"],
    ],
)
def test_every_way_to_write_a_set(line):
    assert value("accuracy", ["anger,fear", "", ""], [line, "[]", " "]) == 100
    assert value("accuracy", [line, "[]"], ["anger,fear", ""], labels=["anger", "fear"]) == 100


@settings(max_examples=60)
@given(st.lists(st.text("a,\"'\\[];| é😀", min_size=1).map("<{}>".format), min_size=2, max_size=3))
def test_a_label_in_a_set_may_hold_any_character(labels):
    output = [json.dumps(labels), repr(labels)]
    assert value("accuracy", [as_line(labels)] * 2, output, labels=labels) == 100


@pytest.mark.parametrize(
    ("gold", "output", "message"),
    [
        (["a;b", "a"], None, "line 1 has one label, or several labels with ;"),
        (["x,y", "a|b", "a"], None, r"line 2 has one label, or several labels with \|"),
        (["a", "a b"], None, "line 2 has one label, or several labels with spaces"),
        (["[a, b]", "[a]"], None, "a list whose labels have no quotes"),
        (["[0, 1, 0]", "[1, 1, 0]"], None, "line 1 is a row of 0 and 1"),
        (["", "[]"], None, "No item has a label"),
        (["a,b", "a"], ["a", '"a,b'], "line 2 has a quotation mark"),
        (["a,b", "a"], ["x", ""], "No line holds a label"),
        (["a,b", "a"], ["a", ",".join(f"x{at}" for at in range(1001))], "more than 1,000"),
    ],
)
def test_doubtful_sets_are_refused(gold, output, message):
    with pytest.raises(InputError, match=message):
        Scorer([gold], ["f1"], kind="multilabel").check(output)


def test_labels_with_spaces_and_an_output_that_claims_nothing():
    assert value("f1", ["New York,Rome", "Rome"], ["new york", "Rome"]) == pytest.approx(250 / 3)
    assert value("jaccard", ["a,b", ""], ["", ""]) == 50


def test_a_line_with_another_count_of_tags_is_refused():
    with pytest.raises(InputError, match="line 2 has 1 tags for 2 words"):
        Scorer([["a b", "a b"]], ["mcc"], kind="tagging").check(["a b", "a"])


def test_lines_without_words_have_no_score():
    for score in (
        Scorer([["a b", ""]], ["f1", "accuracy"], kind="tagging").score(["a a", ""]).values()
    ):
        assert score.segments.tolist() == pytest.approx([50, np.nan], nan_ok=True)
        assert score.subset([1]).value is None


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("mcc", {"kind": "multilabel"}, "this is a multilabel task"),
        ("bleu", {"kind": "tagging"}, "for translation tasks"),
        ("jaccard", {"kind": "classification"}, "for multilabel tasks"),
        ("f1:average=samples", {"kind": "tagging"}, "one of macro, micro, weighted"),
        ("f1", {"kind": "tags"}, "Unknown kind"),
        ("f1", {"unlabelled": "-"}, "tagging"),
    ],
)
def test_what_does_not_fit_the_kind_is_refused(metric, options, message):
    with pytest.raises(InputError, match=message):
        Scorer([["a"]], [metric], **options)


def test_jaccard_makes_the_other_metrics_read_sets():
    assert Scorer([["a,b"]], ["f1", "jaccard"]).score(["b,a"])["f1"].value == 100
    assert look_up("f1", "multilabel")[0].pooled
    assert not look_up("f1:average=samples", "multilabel")[0].pooled


def test_both_kinds_are_explained():
    _, [table] = Scorer([["a,b", "a"]], ["f1", "jaccard"]).explain(["a", "b,x"])
    assert [row[:5] for row in table.rows] == [["a", 2, 1, 100, 50], ["b", 1, 1, 0, 0]]
    _, [_, matrix] = Scorer([["a b", "a"]], ["f1", "mcc"], kind="tagging").explain(["a a", "b"])
    assert matrix.rows == [["a", 1, 1], ["b", 1, 0]]


def systems_of(kind):
    gold, *outputs = (
        map(spaced, tag_lists(1, 2)) if kind == "tagging" else map(as_lines, matrices(1, 2))
    )
    metrics = ["f1", "accuracy", "mcc" if kind == "tagging" else "jaccard"]
    return Scorer([gold], metrics, kind=kind), gold, outputs


@pytest.mark.parametrize("kind", ["multilabel", "tagging"])
@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("documents", [None, [str(at // 4) for at in range(SIZE)]])
def test_every_test_runs_and_tells_the_gold_from_a_noisy_copy(kind, test, documents):
    scorer, gold, (output, _) = systems_of(kind)
    scores = {"gold": scorer.score(gold), "a": scorer.score(output), "b": scorer.score(output)}
    unit = "document" if documents else "segment"
    comparison = compare(scores, documents, test=test, unit=unit, samples=200)
    for metric in scorer.metrics:
        assert comparison.pair(0, 1, metric).p < (0.01 if TESTS[test].paired else 1)
        assert comparison.pair(1, 2, metric).p == 1


@pytest.mark.parametrize("kind", ["multilabel", "tagging"])
def test_randomization_equals_swapping_the_lines_themselves(kind):
    scorer, _, (first, second) = systems_of(kind)
    documents = [str(at // 2) for at in range(SIZE)]
    options = {"test": "randomization", "samples": 100}
    scores = {"a": scorer.score(first), "b": scorer.score(second)}
    design = Design(Procedure(**options), SIZE, documents)
    gaps = []
    for swaps in np.concatenate(list(design.swaps()))[:, design.units]:
        sides = np.where(swaps, second, first), np.where(swaps, first, second)
        ours, theirs = (scorer.score(side.tolist())["f1"].value for side in sides)
        gaps.append(abs(ours - theirs))
    extreme = (np.array(gaps) >= abs(scores["a"]["f1"].value - scores["b"]["f1"].value)).sum()
    assert compare(scores, documents, **options).pair(0, 1, "f1").p == (1 + extreme) / 101


def test_mcnemar_on_whole_sets_is_exact():
    gold, first, second = matrices(1, 2)
    scorer, _, outputs = systems_of("multilabel")
    table = sk.confusion_matrix((first == gold).all(axis=1), (second == gold).all(axis=1))
    comparison = compare(dict(zip("ab", map(scorer.score, outputs), strict=True)), test="mcnemar")
    assert comparison.pair(0, 1, "accuracy").p == pytest.approx(mcnemar(table).pvalue)


def test_mcnemar_takes_a_line_of_tags_for_one_cluster():
    def p(first, second, gold):
        scorer = Scorer([gold], ["accuracy", "f1"], kind="tagging")
        comparison = compare({"a": scorer.score(first), "b": scorer.score(second)}, test="mcnemar")
        assert comparison.pair(0, 1, "f1").p == pytest.approx(comparison.pair(0, 1, "accuracy").p)
        return comparison.pair(0, 1, "f1").p

    # Two hundred words are worse, but in four lines, which one time in eight fall the same way.
    gold = [" ".join("a" * (49 + at % 2)) for at in range(60)] + ["b"]
    assert p(gold, [line.replace("a", "b") for line in gold[:4]] + gold[4:], gold) == 1 / 8

    gold, *outputs = tag_lists(1, 2)
    first, second = (
        np.array(
            [sum(map(str.__eq__, *pair, strict=True)) for pair in zip(gold, side, strict=True)]
        )
        for side in outputs
    )
    statistic = (SIZE - 1) / SIZE * (first - second).sum() ** 2 / ((first - second) ** 2).sum()
    assert p(*map(spaced, outputs), spaced(gold)) == pytest.approx(stats.chi2.sf(statistic, 1))


def test_an_item_with_every_label_does_not_widen_the_others():
    labels = [f"label{at}" for at in range(500)]
    gold = [f"{labels[at % 500]},{labels[at * 7 % 499]}" for at in range(5000)]
    score = Scorer([gold], ["f1"], kind="multilabel").score([",".join(labels), *gold[1:]])["f1"]
    assert len(pack_counts(score.statistics)) < 20 * len(gold)
