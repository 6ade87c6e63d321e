"""How time and memory grow: many segments, long ones, endless repetition, a million items."""

import numpy as np

import scoring
from benchmarks.data import (
    JA_EN,
    duration,
    in_fresh_process,
    peak_memory,
    print_header,
    print_row,
    timed,
    times,
)

TEXT_METRICS = [
    *("bleu", "chrf", "chrf++", "ter", "nist", "ribes", "wer", "cer", "per", "meteor"),
    *("rouge-1", "rouge-2", "rouge-l", "rouge-w", "rouge-s", "rouge-su", "exact-match"),
]
ITEMS = 1_000_000


def texts(copies):
    """Each copy has words of its own, so that no cache or vocabulary makes it free."""
    reference, outputs = JA_EN.references()[0], list(JA_EN.systems().values())

    def marked(lines, copy):
        return [line.replace("e", f"e{copy}", 2) for line in lines]

    return (
        [line for copy in range(copies) for line in marked(reference, copy)],
        [line for copy in range(copies) for line in marked(outputs[copy % len(outputs)], copy)],
    )


def score(metrics, reference, output):
    return scoring.Scorer([reference], metrics, "en").score(output)


def growth(metrics):
    """Sizes take turns, so that none finds its text still in the processor's cache."""
    sizes = [texts(copies) for copies in (1, 10, 100)]
    rounds = [[timed(score, metrics, *size) for size in sizes] for _ in range(4)]
    return np.median(rounds[1:], axis=0)


def all_at_once():
    score(TEXT_METRICS, ["warm up"], ["warm it up"])
    return duration(timed(score, TEXT_METRICS, *texts(100))), peak_memory()


def awkward_texts():
    reference, output = texts(1)

    def joined(lines, step):
        return [" ".join(lines[at : at + step]) for at in range(0, 1000, step)]

    documents = joined(reference, 50)
    return {
        "1,005 sentences": (reference, output),
        "the same as 20 documents": (documents, joined(output, 50)),
        "the same as 2 segments": (joined(reference, 500), joined(output, 500)),
        "20 documents, each output one phrase 1,000 times": (
            documents,
            ["of the day , " * 1000] * 20,
        ),
    }


def labels(count, seed, accuracy=0.7):
    gold = np.random.default_rng(0).integers(0, 20, count)
    random = np.random.default_rng(seed)
    return gold, np.where(random.random(count) < accuracy, gold, random.integers(0, 20, count))


def classification_report():
    from sklearn.metrics import classification_report

    gold, output = labels(ITEMS, 1)
    lines = [list(map(str, side)) for side in (gold, output)]

    def ours():
        scoring.Scorer(lines[:1], ["accuracy", "precision", "recall", "f1"]).explain(lines[1])

    sides = (
        ours,
        lambda: classification_report(*lines),
        lambda: classification_report(gold, output),
    )
    return [timed(side, rounds=3) for side in sides]


def large_bootstrap(metric):
    gold, outputs = labels(ITEMS, 1)[0], [labels(ITEMS, seed)[1] for seed in (1, 2)]
    if metric == "roc-auc":
        noise = np.random.default_rng(3).random((2, ITEMS))
        gold, outputs = gold % 2, np.array(outputs) % 2 + 2 * noise
    scorer = scoring.Scorer([list(map(str, gold))], [metric])
    scores = {str(at): scorer.score(list(map(str, each))) for at, each in enumerate(outputs)}
    return duration(timed(scoring.compare, scores)), peak_memory()


def main():
    print_header("metric", "1,005 segments", "10,050", "ratio", "100,500", "ratio")
    for title, metrics in ({name: [name] for name in TEXT_METRICS} | {"all": TEXT_METRICS}).items():
        small, medium, large = in_fresh_process(growth, metrics)
        steps = duration(medium), times(medium / small), duration(large), times(large / medium)
        print_row(title, duration(small), *steps)
    print_header("large input", "time", "peak memory")
    print_row("all text metrics on 100,500 segments", *in_fresh_process(all_at_once))
    for metric in ("accuracy", "f1", "roc-auc"):
        title = f"bootstrap of {metric}, two systems, 1,000,000 items"
        print_row(title, *in_fresh_process(large_bootstrap, metric))

    hard = ["ter", "ribes", "meteor", "rouge-w"]
    score(hard, ["warm up"], ["warm it up"])
    print_header("text", *hard)
    for title, pair in awkward_texts().items():
        print_row(title, *(duration(timed(score, [metric], *pair, rounds=3)) for metric in hard))

    ours, *theirs = in_fresh_process(classification_report)
    print_header("classification report, 1,000,000 items", "ours", "scikit-learn", "ratio")
    for title, seconds in zip(("given text", "scikit-learn given integers"), theirs, strict=True):
        print_row(title, duration(ours), duration(seconds), times(seconds / ours))


if __name__ == "__main__":
    main()
