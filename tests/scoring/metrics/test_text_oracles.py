"""Text metrics against the tools that they replace."""

import random
from statistics import fmean
from types import SimpleNamespace

import jiwer
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from rouge_metric import PyRouge
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU, CHRF, TER

from scoring import Scorer
from tests.strategies import corpora, present, word_lines

TOKENIZE = BLEU().tokenizer
ROUGE_WORDS = SimpleNamespace(
    tokenize=lambda line: [
        word.lower() for word in regex.findall(r"[\p{L}\p{M}\p{N}]+", TOKENIZE(line.rstrip()))
    ]
)


def score(metric, references, output, **options):
    return Scorer(references, [metric], **options).score(output)[metric]


def sacrebleu_references(references):
    padded = [
        segment + [None] * (len(references) - len(segment)) for segment in present(references)
    ]
    return list(map(list, zip(*padded, strict=True)))


@pytest.mark.parametrize(
    ("metric", "options", "official"),
    [
        ("bleu", {}, BLEU()),
        ("bleu:order=2", {"lowercase": True}, BLEU(max_ngram_order=2, lowercase=True)),
        ("bleu", {"language": "zh"}, BLEU(tokenize="zh")),
        ("chrf", {}, CHRF()),
        ("chrf++", {}, CHRF(word_order=2)),
        ("chrf:beta=3:char_order=4:word_order=1", {"lowercase": True}, CHRF(4, 1, 3, True)),
        ("ter", {}, TER()),
        ("ter", {"language": "ja"}, TER(normalized=True, asian_support=True)),
        ("ter:no_punct=yes:case_sensitive=yes", {}, TER(no_punct=True, case_sensitive=True)),
    ],
)
@given(corpora())
def test_corpus_scores_equal_sacrebleu(metric, options, official, corpus):
    references, output = corpus
    expected = official.corpus_score(output, sacrebleu_references(references)).score
    assert score(metric, references, output, **options).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("metric", "official"), [("bleu", BLEU(effective_order=True)), ("chrf", CHRF()), ("ter", TER())]
)
@given(corpora(word_lines()))
def test_segment_scores_equal_sacrebleu(metric, official, corpus):
    references, output = corpus
    pairs = zip(output, present(references), strict=True)
    expected = [official.sentence_score(line, theirs).score for line, theirs in pairs]
    assert score(metric, references, output).segments == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("length", "reference_length", "words"),
    [
        *[(70, 70, 40), (60, 130, 60), (130, 45, 30), (40, 40, 3), (90, 90, 200)],
        *[(1, 120, 5), (2, 250, 9), (3, 140, 4), (200, 2, 3), (150, 8, 20)],
    ],
)
def test_ter_at_the_edges_of_its_beam_and_limits(length, reference_length, words):
    generator = random.Random(length * reference_length)
    for _ in range(3):
        reference = [f"w{generator.randrange(words)}" for _ in range(reference_length)]
        output = []
        while len(output) < length:
            start = generator.randrange(reference_length)
            output += reference[start : start + generator.randint(1, 14)]
        lines = [" ".join(output[:length])], [" ".join(reference)]
        expected = TER().corpus_score(lines[0], [lines[1]]).score
        assert score("ter", [lines[1]], lines[0]).value == pytest.approx(expected, abs=1e-9)


@given(corpora(most_references=1) | corpora(word_lines(most=200), 1))
def test_wer_and_cer_equal_jiwer(corpus):
    [reference], output = corpus
    scores = Scorer([reference], ["wer", "cer"]).score(output)
    tokens = ([TOKENIZE(line.rstrip()) for line in side] for side in (reference, output))
    collapsed = ([" ".join(line.split()) for line in side] for side in (reference, output))
    assert scores["wer"].value == pytest.approx(100 * jiwer.wer(*tokens))
    assert scores["cer"].value == pytest.approx(100 * jiwer.cer(*collapsed))


@given(corpora(word_lines(most=90), 1))
def test_kinds_of_edit_equal_jiwer(corpus):
    [reference], output = corpus
    _, [edits] = Scorer([reference], ["wer"]).explain(output)
    official = jiwer.process_words(reference, output)
    expected = [official.substitutions, official.insertions, official.deletions]
    assert [row[1] for row in edits.rows] == expected


@given(corpora() | corpora(word_lines(most=150)), st.sampled_from(["f", "precision", "recall"]))
def test_rouge_equals_rouge_score(corpus, measure):
    references, output = corpus
    names = {"1": "rouge1", "2": "rouge2", "3": "rouge3", "l": "rougeL"}
    official = RougeScorer(list(names.values()), tokenizer=ROUGE_WORDS)
    pairs = zip(present(references), output, strict=True)
    results = [official.score_multi(theirs, line) for theirs, line in pairs]
    for ours, theirs in names.items():
        field = "fmeasure" if measure == "f" else measure
        expected = 100 * fmean(getattr(result[theirs], field) for result in results)
        value = score(f"rouge-{ours}:measure={measure}", references, output).value
        assert value == pytest.approx(expected)


@given(word_lines(most=30), word_lines(most=30), st.integers(0, 6))
def test_rouge_s_equals_rouge_metric(reference, output, skip):
    official = PyRouge(rouge_n=(), rouge_l=False, rouge_s=True, skip_gap=skip)
    [result] = official.evaluate([output], [[reference]]).values()
    value = score(f"rouge-s:skip={skip}", [[reference]], [output]).value
    assert value == pytest.approx(100 * result["f"])
