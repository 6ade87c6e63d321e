"""Each text metric beside its peers: `python -m benchmarks.metrics [METRIC ...]`.

Every timing is a fresh process that warms up on one line, then scores each system once, preparing
the references anew for each. The figure is the median over systems, and over alternating rounds.
"""

import sys
from statistics import median
from time import perf_counter
from typing import NamedTuple

from benchmarks import peers
from benchmarks.data import EN_DE, JA_EN, duration, in_fresh_process, print_header, print_row, times


class Race(NamedTuple):
    metrics: str
    peer_name: str
    peer: object
    # Slow peers score only the first few systems, and so do we beside them.
    systems: int | None = None
    tokenize: str | None = None


RACES = [
    Race("bleu", "bleuscore", peers.bleuscore),
    Race("bleu", "sacrebleu", peers.sacrebleu_scorer("BLEU"), 5),
    Race("chrf", "fastchrf", peers.fastchrf),
    Race("chrf", "sacrebleu", peers.sacrebleu_scorer("CHRF"), 5),
    Race("chrf++", "sacrebleu", peers.sacrebleu_scorer("CHRF", word_order=2), 5),
    Race("ter", "sacrebleu", peers.sacrebleu_scorer("TER"), 1),
    Race("nist", "nltk", peers.nltk_nist, 3),
    Race("ribes", "nltk", peers.nltk_ribes, 2),
    Race("wer", "werx", peers.werx, tokenize="none"),
    Race("wer", "jiwer", peers.jiwer_scorer("wer"), tokenize="none"),
    Race("cer", "jiwer", peers.jiwer_scorer("cer"), 5),
    Race("per", "jiwer (WER)", peers.jiwer_scorer("wer"), tokenize="none"),
    Race("meteor", "nltk", peers.nltk_meteor, 5),
    Race("rouge-1,rouge-2,rouge-l", "rouge-rust", peers.rouge_rust),
    Race("rouge-w", "rouge-metric", peers.rouge_metric_scorer(rouge_w=True), 3),
    Race("rouge-s", "rouge-metric", peers.rouge_metric_scorer(rouge_s=True), 5),
    Race("rouge-su", "rouge-metric", peers.rouge_metric_scorer(rouge_su=True), 5),
]


def time_side(index, corpus, ours):
    race = RACES[index]

    def mtboard(references, output, language):
        import scoring

        metrics = race.metrics.split(",")
        return scoring.Scorer(references, metrics, language, tokenize=race.tokenize).score(output)

    score = mtboard if ours else race.peer
    references, outputs = corpus.references(), list(corpus.systems().values())
    score([["a warm-up line of a few words"]], ["a warm-up line of some words"], corpus.language)
    seconds = []
    for output in outputs[: race.systems]:
        start = perf_counter()
        score(references, output, corpus.language)
        seconds.append(perf_counter() - start)
    return median(seconds)


def main(chosen):
    columns = [
        f"{name}: {part}" for name in ("ja-en", "en-de") for part in ("ours", "peer", "ratio")
    ]
    print_header("metric", "peer", *columns)
    for index, race in enumerate(RACES):
        if chosen and not set(chosen) & set(race.metrics.split(",")):
            continue
        cells = []
        for corpus in (JA_EN, EN_DE):
            rounds = [
                [in_fresh_process(time_side, index, corpus, ours) for ours in (True, False)]
                for _ in range(1 if race.systems else 3)
            ]
            ours, theirs = map(median, zip(*rounds, strict=True))
            cells += [duration(ours), duration(theirs), times(theirs / ours)]
        print_row(race.metrics.replace(",", ", "), race.peer_name, *cells)


if __name__ == "__main__":
    main(sys.argv[1:])
