"""Segment scores against unbabel-comet's, bert-score's, and those of Google's MetricX code."""

import json
import shutil

import numpy as np
import pytest

from scoring import Runtime, Scorer
from tests import needs
from tests.neural import oracle as oracles
from tests.neural import texts
from tests.neural.oracle import samples

BASE = {"pretrained_model": "xlm-roberta-base"}
T5 = "google-t5/t5-small"


def score(spec, text, references, **options):
    """With the official tools' treatment of empty lines."""
    spec += ":empty=model"
    scorer = Scorer(references, [spec], "de", source=text.source, **options)
    return scorer.score(text.output)[spec]


def assert_equal(ours, expected):
    # Scores that hardly differ would hide a fault.
    assert np.std(expected) > 0.02
    assert ours.segments == pytest.approx(expected, abs=1e-4)
    assert ours.value == pytest.approx(np.mean(expected), abs=1e-4)


def as_lists(spans):
    return json.loads(json.dumps(spans))


def test_comet_on_a_real_encoder_with_one_and_two_references(oracle, checkpoint):
    folder = checkpoint("regression_metric", oracles.REGRESSION | BASE)
    text = texts.hard()
    first, second = (
        oracle.score_comet(folder=folder, samples=samples(text.source, text.output, each))["scores"]
        for each in (text.reference, text.other)
    )

    single = score(f"comet:model={folder}", text, [text.reference])
    both = score(f"comet:model={folder}", text, [text.reference, text.other])

    assert_equal(single, first)
    assert_equal(both, np.mean([first, second], axis=0))
    assert single.statistics[:, 2].nonzero()[0].tolist() == [0]
    shutil.rmtree(folder)


def test_cometkiwi_on_a_real_encoder(oracle, checkpoint):
    folder = checkpoint("unified_metric", oracles.KIWI | BASE, stated=oracles.KIWI_STATES)
    text = texts.hard()
    expected = oracle.score_comet(folder=folder, samples=samples(text.source, text.output))

    assert_equal(score(f"cometkiwi:model={folder}", text, []), expected["scores"])
    shutil.rmtree(folder)


def assert_xcomet_is_equal(oracle, folder):
    text = texts.hard()
    for reference in (text.reference, None):
        given = samples(text.source, text.output, reference)
        expected = oracle.score_comet(folder=folder, samples=given)

        ours = score(f"xcomet:model={folder}", text, [reference] if reference else [])

        assert_equal(ours, expected["scores"])
        assert as_lists(ours.spans) == expected["spans"]
        assert len({span.severity for spans in ours.spans for span in spans}) > 1


def test_xcomet_and_its_spans_on_a_real_encoder(oracle, checkpoint):
    folder = checkpoint("xcomet_metric", oracles.XCOMET | BASE | {"word_layer": 12})
    assert_xcomet_is_equal(oracle, folder)
    shutil.rmtree(folder)


def test_xcomet_and_its_spans_on_the_xl_kind_of_encoder(oracle, small_xcomet):
    assert_xcomet_is_equal(oracle, small_xcomet)


@pytest.mark.parametrize(
    ("kind", "settings", "encoder"),
    [
        ("regression_metric", {}, ()),
        ("regression_metric", {"layer": 2, "pool": "max", "final_activation": "Sigmoid"}, ()),
        ("regression_metric", {"layer_transformation": "sparsemax", "pool": "cls"}, ()),
        ("regression_metric", {"pool": "default", "encoder_model": "MiniLM"}, ("BertModel",)),
        ("referenceless_regression_metric", {"activations": "Sigmoid"}, ()),
        ("unified_metric", {}, ()),
        ("unified_metric", {"input_segments": ["mt", "ref"], "sent_layer": 3}, ()),
        ("unified_metric", {"word_level_training": True, "word_layer": 4}, ()),
    ],
)
def test_other_settings_of_comet(oracle, checkpoint, small_encoder, kind, settings, encoder):
    sizes = {"pretrained_model": small_encoder(*encoder), "hidden_sizes": [48, 16]}
    folder = checkpoint(kind, settings | sizes)
    text = texts.hard()
    given = samples(text.source, text.output, text.reference)
    expected = oracle.score_comet(folder=folder, samples=given)

    assert_equal(score(f"comet:model={folder}", text, [text.reference]), expected["scores"])


@pytest.mark.parametrize("halvings", [3, 20])
def test_the_batch_changes_no_score(oracle, small_xcomet, halvings, unloaded):
    text = texts.hard()
    expected = oracle.score_comet(folder=small_xcomet, samples=samples(text.source, text.output))

    ours = score(f"xcomet:model={small_xcomet}", text, [], runtime=Runtime(halvings=halvings))

    assert_equal(ours, expected["scores"])


@pytest.mark.parametrize(
    ("options", "official"),
    [
        ("", {"lang": "de"}),
        (":model=roberta-base", {"model_type": "roberta-base"}),
        (":model=FacebookAI/xlm-roberta-base", {"model_type": "xlm-roberta-base"}),
        (":model=distilbert-base-uncased", {"model_type": "distilbert-base-uncased"}),
        (":model=t5-small:layer=3", {"model_type": "t5-small", "num_layers": 3}),
    ],
)
def test_bertscore_on_real_models_with_two_references(oracle, options, official):
    text = texts.hard()
    references = [list(pair) for pair in zip(text.reference, text.other, strict=True)]
    expected = oracle.score_bertscore(outputs=text.output, references=references, **official)

    ours = score(f"bertscore{options}", text, [text.reference, text.other])

    assert_equal(ours, expected["scores"])


@pytest.mark.parametrize("measure", ["precision", "recall"])
def test_bertscore_s_other_measures(oracle, measure):
    text = texts.real("wmt24-en-ja", slice(20, 30))
    expected = oracle.score_bertscore(outputs=text.output, references=text.reference, lang="ja")

    assert_equal(score(f"bertscore:measure={measure}", text, [text.reference]), expected[measure])


@pytest.mark.parametrize(
    "model", ["xlm-roberta-base", "roberta-base", "bert-base-multilingual-cased", "t5-small"]
)
def test_thousands_of_real_lines_get_the_official_tokens(oracle, model):
    from scoring.neural.model_files import find_model
    from scoring.neural.networks import bertscore, network, pretrained

    lines = [
        line
        for folder in ("wmt24-en-de", "wmt24-en-ja")
        for column in texts.real(folder, slice(None, None, 2))
        for line in column
    ]
    files = find_model(model), network.Placement(None, None, print)

    for tokenizer, longest in ((pretrained.Tokenizer, 510), (bertscore.OfficialTokenizer, 512)):
        ours = [each.ids for each in tokenizer(*files).encode(lines, longest)]
        assert ours == oracle.token_ids(tokenizer=model, texts=lines, as_bertscore=longest == 512)


@pytest.mark.parametrize("mode", ["with_reference", "without_reference"])
def test_metricx_equals_google_s_code(metricx_stand_in, mode):
    text = texts.real("wmt24-en-de", slice(60))
    expected = json.loads(needs.data("metricx-stand-in/expected.json").read_text())[mode]
    references = [text.reference] if mode == "with_reference" else []

    ours = score(f"metricx:model={metricx_stand_in}:tokenizer={T5}", text, references)

    assert_equal(ours, expected)


def test_metricx_on_hard_lines_and_from_pickled_weights(oracle, tmp_path):
    oracle.save_metricx(folder=tmp_path, d_model=32, d_kv=8, num_heads=3, d_ff=48, num_layers=3)
    text = texts.hard()
    first, second = (
        oracle.score_metricx(
            folder=tmp_path, tokenizer=T5, samples=samples(text.source, text.output, each)
        )["scores"]
        for each in (text.reference, text.other)
    )

    ours = score(f"metricx:model={tmp_path}:tokenizer={T5}", text, [text.reference, text.other])

    assert_equal(ours, np.mean([first, second], axis=0))
    assert ours.statistics[:, 2].nonzero()[0].tolist() == [0]


@pytest.mark.parametrize("has_json", [True, False])
def test_a_space_that_ends_a_text_keeps_its_token(oracle, tmp_path, has_json):
    """As with mT5's tokenizer, which is a SentencePiece model that transformers 4.30 converts."""
    from scoring.neural.model_files import TOKENIZER, WHOLE_MODEL, find_model
    from scoring.neural.networks import network, pretrained

    real = find_model(T5).fetch([*TOKENIZER, "config.json"], print)
    for name in ("config.json", "spiece.model", "tokenizer_config.json"):
        shutil.copy(real / name, tmp_path)
    converted = json.loads((real / "tokenizer.json").read_text())
    single_spaces = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
    steps = [converted["normalizer"], single_spaces]
    converted["normalizer"] = {"type": "Sequence", "normalizers": steps}
    _, converted["pre_tokenizer"] = converted["pre_tokenizer"]["pretokenizers"]
    (tmp_path / "tokenizer.json").write_text(json.dumps(converted))
    lines = ["reference: ", " a  b\tc\u00a0 ", "", *texts.hard().output]
    expected = oracle.token_ids(tokenizer=tmp_path, texts=lines)
    if not has_json:
        (tmp_path / "tokenizer.json").unlink()

    model = find_model(str(tmp_path), WHOLE_MODEL)
    tokenizer = pretrained.Tokenizer(model, network.Placement(None, None, print))

    assert [each.ids for each in tokenizer.encode(lines, 510)] == expected
    assert tokenizer.inner.convert_ids_to_tokens(expected[0][-2]) == "▁"
