"""The neural metrics beside their official packages, for each further system on a test set.

Run `make test-neural` first, which installs both. The models have their true sizes and settings,
and seeded weights where the trained ones may not be at hand; weights do not change the time.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import (
    EN_DE,
    EN_JA,
    duration,
    in_fresh_process,
    lines,
    print_header,
    print_row,
    times,
)
from scoring import Runtime, Scorer
from tests.neural import oracle as oracles

SYSTEMS = ("GPT-4", "ONLINE-B", "Aya23")
METRICX_LARGE = {"d_model": 1024, "d_ff": 2816, "num_layers": 24, "num_heads": 16}
METRICS = ("comet", "cometkiwi", "xcomet", "metricx", "bertscore")


class Texts(NamedTuple):
    language: str
    source: list[str]
    reference: list[str]
    first: list[str]
    further: list[str]
    # The first, with every tenth line from a third system.
    resubmitted: list[str]


def read_texts(corpus, segments):
    def spaced(name):
        whole = lines(corpus.folder / f"{name}.txt")[1:]
        return whole[:: max(1, len(whole) // segments)][:segments]

    first, further, third = (spaced(f"systems/{name}") for name in SYSTEMS)
    resubmitted = list(first)
    resubmitted[5::10] = [f"{line}." for line in third[5::10]]
    return Texts(
        corpus.language, spaced("source"), spaced("reference.A"), first, further, resubmitted
    )


def build(oracle, metric, folder, texts, options):
    """Save the metric's model, unless it is there already. Returns the metric as it is typed."""
    if metric == "bertscore":
        return f"bertscore:model={options.bert}:layer=9"
    if metric == "metricx":
        if not folder.exists():
            oracle.save_metricx(folder=folder, **METRICX_LARGE)
        return f"metricx:model={folder}:tokenizer={options.encoder}"
    encoder = {"pretrained_model": options.encoder}
    kind, settings, stated = {
        "comet": ("regression_metric", oracles.REGRESSION, None),
        "cometkiwi": ("unified_metric", oracles.KIWI, oracles.KIWI_STATES),
        "xcomet": ("xcomet_metric", oracles.XCOMET | {"word_layer": 24}, None),
    }[metric]
    if not folder.exists():
        samples = oracles.samples(texts.source, texts.first, texts.reference)[:12]
        # Otherwise the mix might give the top layers no weight, and mtboard would skip them.
        oracle.save_checkpoint(
            folder=folder,
            kind=kind,
            settings=settings | encoder,
            stated=stated,
            samples=samples,
            uses_top_layer=True,
        )
    return f"{metric}:model={folder}"


def official(oracle, metric, folder, texts, options, output):
    """The official package's scores and seconds, with its model already loaded."""
    if metric == "bertscore":
        model = {"model_type": options.bert, "num_layers": 9}
        return oracle.score_bertscore(
            outputs=output, references=texts.reference[: len(output)], **model
        )
    reference = None if metric == "cometkiwi" else texts.reference[: len(output)]
    samples = oracles.samples(texts.source[: len(output)], output, reference)
    if metric == "metricx":
        return oracle.score_metricx(folder=folder, tokenizer=options.encoder, samples=samples)
    return oracle.score_comet(folder=folder, samples=samples)


def ours(spec, texts, device):
    """Our seconds for each step and our scores of the further system, in a process of its own."""
    spec += ":empty=model"
    runtime = Runtime(device=device)
    started = time.perf_counter()
    Scorer([["a"]], [spec], texts.language, source=["b"], runtime=runtime).score(["c"])
    measured = {"loading": time.perf_counter() - started}
    scorer = Scorer([texts.reference], [spec], texts.language, source=texts.source, runtime=runtime)
    for step in ("first", "resubmitted", "further"):
        started = time.perf_counter()
        scores = scorer.score(getattr(texts, step))[spec].segments
        measured[step] = time.perf_counter() - started
    return measured | {
        "scores": scores,
        "kilobytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    }


def compare(metric, folder, texts, options):
    with oracles.Oracle(options.device) as oracle:
        spec = build(oracle, metric, folder, texts, options)
        official(oracle, metric, folder, texts, options, texts.first[:2])
        peer = official(oracle, metric, folder, texts, options, texts.further)
    for precision in options.precision.split(","):
        own = in_fresh_process(ours, f"{spec}:precision={precision}", texts, options.device)
        print_row(
            f"{metric}, {precision}",
            duration(peer["seconds"]),
            duration(own["further"]),
            times(peer["seconds"] / own["further"]),
            f"{np.abs(own['scores'] - peer['scores']).max():.0e}",
            duration(own["first"]),
            f"{own['resubmitted'] / own['first']:.0%}",
            duration(own["loading"]),
            f"{own['kilobytes'] / 1e6:.1f} GB",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metrics", nargs="*", default=METRICS)
    parser.add_argument("--segments", type=int, default=125)
    parser.add_argument("--japanese", action="store_true", help="en-ja, in place of en-de.")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="fp32", help="Such as fp32,bf16.")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-large")
    parser.add_argument("--bert", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--models", type=Path, help="A folder in which to keep the models.")
    options = parser.parse_args()
    texts = read_texts(EN_JA if options.japanese else EN_DE, options.segments)
    titles = ["official", "mtboard", "ratio", "largest difference"]
    print_header("", *titles, "first system", "resubmission", "loading", "memory")
    with tempfile.TemporaryDirectory() as scratch:
        for metric in options.metrics:
            compare(metric, Path(options.models or scratch) / metric, texts, options)


if __name__ == "__main__":
    main()
