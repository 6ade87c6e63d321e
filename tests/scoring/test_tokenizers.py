import io
import itertools

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU

from scoring import InputError, Scorer
from scoring.tokenizers.standard import TOKENIZERS, Tokenizer
from scoring.tokenizers.text import Text
from scoring.tokenizers.words import Vocabulary, split_at_spaces
from tests.strategies import awkward_lines

OFFICIAL = {name: BLEU(tokenize=name).tokenizer for name in TOKENIZERS}


def assert_equals_sacrebleu(name, lines):
    words = Tokenizer(name).words(Text(lines))
    expected = [OFFICIAL[name](line.rstrip()).split() for line in lines]
    assert words.by_line() == expected
    tokens, spellings = words.spell_distinct()
    assert [spellings[number] for number in tokens.ids] == list(itertools.chain(*expected))
    assert len(set(spellings)) == len(spellings)


@pytest.mark.parametrize("name", TOKENIZERS)
@given(st.lists(awkward_lines, min_size=1, max_size=5))
def test_tokens_equal_sacrebleu(name, lines):
    assert_equals_sacrebleu(name, lines)


@given(st.lists(st.text(), min_size=1, max_size=5))
def test_13a_on_any_unicode(lines):
    assert_equals_sacrebleu("13a", lines)


def test_13a_on_every_short_run_of_digits_and_stops():
    lines = ["".join(run) for size in range(7) for run in itertools.product("1a.,- ", repeat=size)]
    assert_equals_sacrebleu("13a", lines)


def test_a_large_vocabulary_keeps_words_apart():
    words = [f"w{number}" for number in range(200_000)]
    vocabulary = Vocabulary(split_at_spaces([" ".join(words), " ".join(words)]))
    assert vocabulary.tokens.ids.tolist() == 2 * list(range(1, 200_001))
    assert vocabulary.encode(split_at_spaces(["w7 other w199999"])).ids.tolist() == [8, 0, 200_000]


@pytest.mark.parametrize(
    ("language", "tokenizer"),
    [
        *[(tag, "ja-mecab") for tag in ("ja", "jpn", "ja_JP", "JA", "jpn_Jpan", "Japanese")],
        *[(tag, "zh") for tag in ("zh", "zh-Hans", "zh_TW", "zh-cn", "cmn")],
        *[(tag, "zh") for tag in ("zho_Hans", "cmn_Hant", "yue", "lzh", "wuu", "vi-Hani")],
        *[(tag, "char") for tag in ("tha_Thai", "shn", "pi-Khmr", "ryu_Kana")],
        *[(tag, "13a") for tag in ("ja-Latn", "cmn_Latn", "liv", "arb", "und", "qaa")],
        ("kor_Hang", "ko-mecab"),
        ("ko", "ko-mecab"),
        *[(tag, "char") for tag in ("th", "lo", "km", "mya")],
        *[(tag, "13a") for tag in ("en", "de-DE", "de-de", "pt-br", "is", None)],
    ],
)
def test_the_language_chooses_the_tokenizer(language, tokenizer):
    assert Scorer([["a"]], language=language).settings.tokenizer.name == tokenizer


def test_sentencepiece_with_a_supplied_model(tmp_path):
    references = ["the ferry leaves at nine", "bring a warm coat along", "the harbour is quiet"]
    output = ["the ferries leave at nine", "bring warm coats", "a harbour is quite quiet"]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(references * 5), model_writer=model, vocab_size=28, minloglevel=2
    )
    (tmp_path / "m.model").write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    ours, theirs = (
        [" ".join(pieces.EncodeAsPieces(line)) for line in side] for side in (output, references)
    )

    score = Scorer([references], tokenize=f"spm:model={tmp_path}/m.model").score(output)["bleu"]

    assert score.value == pytest.approx(BLEU(tokenize="none").corpus_score(ours, [theirs]).score)
    assert "tok:spm-" in score.signature


def test_a_file_that_is_no_sentencepiece_model_is_refused():
    with pytest.raises(InputError, match="not a SentencePiece model"):
        Scorer([["a"]], tokenize="spm:model=x", read_file=lambda name: b"plain text")
