"""Other scorers, each as a function of references, an output and its language.

A peer that takes no raw text is given it split at spaces, and one that takes a single reference is
called once for each. nltk's NIST, RIBES and METEOR differ from the official definitions, so these
serve for timing only.
"""


def _by_segment(references):
    return [list(segment) for segment in zip(*references, strict=True)]


def _split(references, output):
    split = [[line.split() for line in segment] for segment in _by_segment(references)]
    return split, [line.split() for line in output]


def sacrebleu_scorer(name, **options):
    def score(references, output, language):
        import sacrebleu

        return getattr(sacrebleu, name)(**options).corpus_score(output, references)

    return score


def bleuscore(references, output, language):
    from bleuscore import compute

    return compute(_by_segment(references), output, ref_len_method="closest")


def fastchrf(references, output, language):
    from fastchrf import pairwise_chrf

    return pairwise_chrf([[line] for line in output], _by_segment(references))


def werx(references, output, language):
    from werx import wer

    return [wer(reference, output) for reference in references]


def jiwer_scorer(name):
    def score(references, output, language):
        import jiwer

        return [getattr(jiwer, name)(reference, output) for reference in references]

    return score


def rouge_rust(references, output, language):
    from fast_rouge import score_batch_flat

    return [score_batch_flat(reference, output) for reference in references]


def rouge_metric_scorer(**variant):
    def score(references, output, language):
        from rouge_metric import PyRouge

        scorer = PyRouge(rouge_n=(), rouge_l=False, skip_gap=4, multi_ref_mode="best", **variant)
        return scorer.evaluate(output, _by_segment(references))

    return score


def nltk_nist(references, output, language):
    from nltk.translate.nist_score import corpus_nist

    return corpus_nist(*_split(references, output))


def nltk_ribes(references, output, language):
    from nltk.translate.ribes_score import corpus_ribes

    return corpus_ribes(*_split(references, output))


class _NoSynonyms:
    def synsets(self, word):
        return []


def nltk_meteor(references, output, language):
    from nltk.translate.meteor_score import meteor_score

    pairs = zip(*_split(references, output), strict=True)
    return [meteor_score(theirs, ours, wordnet=_NoSynonyms()) for theirs, ours in pairs]
