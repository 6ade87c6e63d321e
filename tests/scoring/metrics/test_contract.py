"""What must hold for every metric in the registry."""

import dataclasses
import random

import numpy as np
import pytest

from scoring import InputError, Kind, Scorer
from scoring.metrics.presets import PRESETS
from scoring.metrics.registry import option_types, registry
from tests.strategies import QUICK_METRICS

SIZE = 24
OTHER_VALUES = {
    **{"measure": "recall", "average": "micro", "label": "1", "normalize": "squad"},
    **{"synonyms": "file", "weight": "1.5", "order": "3", "char_order": "3", "word_order": "1"},
    "skip": "2",
}


def example(name):
    generator = random.Random(5)

    def lines(choices, most=1):
        return [
            " ".join(generator.choices(choices, k=generator.randint(1, most))) for _ in range(SIZE)
        ]

    words = ["the", "The", "cat", "cats", "sat", "."]
    match registry()[name][0].kind:
        case Kind.TRANSLATION:
            references = [lines(words, 14), ["", *lines(words, 14)[1:]]]
            return references, [*references[0][:9], "", *lines(words, 14)[10:]]
        case Kind.CLASSIFICATION:
            return [lines("012")], lines("01234")
        case Kind.MULTILABEL:
            return [lines(["", "1", "1,2", "2,3", "1,2,3"])], lines(["", "1", "2", "1,3", "2,4"])
        case Kind.DETECTION:
            return [lines("01")], lines("1234567")
        case Kind.REGRESSION:
            return [lines("12345")], lines("1234567")


def rescored(name, references, output, rows):
    picked = [[lines[row] for row in rows] for lines in (*references, output)]
    return Scorer(picked[:-1], [name]).score(picked[-1])[name].value


# Those that ask a model are held to the same in tests/neural.
every_metric = pytest.mark.parametrize("name", QUICK_METRICS)


@every_metric
def test_weights_equal_explicit_resampling_and_a_mask_equals_the_subset(name):
    references, output = example(name)
    score = Scorer(references, [name]).score(output)[name]
    generator = np.random.default_rng(1)
    picks = [*generator.integers(SIZE, size=(4, SIZE)), np.arange(0, SIZE, 2), np.arange(5, 17)]
    weights = np.array([np.bincount(rows, minlength=SIZE) for rows in picks], float)

    values = score.metric.aggregate(score.statistics, weights)

    assert values == pytest.approx([score.subset(rows).value for rows in picks])
    # NIST keeps the whole test set's information, so scoring a part alone is meant to differ.
    if name != "nist":
        assert values == pytest.approx([rescored(name, references, output, rows) for rows in picks])
    assert len(set(values)) > 1


@every_metric
def test_there_is_a_score_for_each_segment(name):
    references, output = example(name)
    score = Scorer(references, [name]).score(output)[name]
    assert len(score.statistics) == len(score.segments) == SIZE
    assert np.isfinite(score.segments).all()
    assert np.ptp(score.segments) > 0


@every_metric
def test_the_reference_itself_scores_better_in_the_stated_direction(name):
    references, output = example(name)
    scorer = Scorer(references, [name])
    perfect, flawed = (scorer.score(lines)[name] for lines in (references[0], output))
    assert (perfect.value > flawed.value) == perfect.metric.higher_is_better
    assert (perfect.segments.mean() > flawed.segments.mean()) == perfect.metric.higher_is_better


@every_metric
def test_the_signature_changes_with_each_option(name):
    metric, fixed = registry()[name]
    specs = [name] + [
        f"{name}:{option}={OTHER_VALUES.get(option, '0.3' if kind is float else 'yes')}"
        for option, kind in option_types(metric).items()
        if option not in fixed
    ]
    scorer = Scorer(example(name)[0], specs, read_file=lambda _: b"cat kitten")
    assert len({metric.signature for metric in scorer.metrics.values()}) == len(specs)


@every_metric
def test_a_setting_that_changes_the_score_changes_the_signature(name):
    references, output = example(name)
    plain = Scorer(references, [name]).score(output)[name]
    variants = [{"lowercase": True}, {"tokenize": "char"}, {"language": "zh"}, {"nfc": True}]
    others = [Scorer(references, [name], **options) for options in variants]
    for scorer in [*others, Scorer(references[:1], [name])]:
        other = scorer.score(output)[name]
        assert other.value == plain.value or other.signature != plain.signature


@every_metric
def test_a_metric_is_immutable(name):
    with pytest.raises(dataclasses.FrozenInstanceError):
        Scorer(example(name)[0], [name]).metrics[name].settings = None


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_a_preset_fits_its_kind(preset):
    scorer = Scorer([["1", "0"]], preset.metrics)
    assert {metric.kind for metric in scorer.metrics.values()} == {preset.kind}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("blue", "Unknown metric 'blue'"),
        ("bleu:smooth=1", "Unknown option 'smooth'. Its options are order"),
        ("f1:beta=2", "Unknown option 'beta'"),
        ("bleu:order=many", "must be a whole number"),
        ("bleu:order=0", "between 1 and 9"),
        ("bleu:order=2:order=3", "given twice"),
        ("chrf:beta=nan", "between"),
        ("ter:normalized=maybe", "yes or no"),
        ("f1:average=mean", "one of macro, micro, weighted"),
    ],
)
def test_a_mistyped_metric_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        Scorer([["a"]], [spec])
