"""Campaigns of any size, made by mixing real systems' lines."""

import random

import tomli_w

from benchmarks.data import EN_DE

FIVE_METRICS = ["bleu", "chrf", "nist", "ribes", "wer"]


def mixed_outputs(systems, count, seed=0):
    """Each takes its lines from two systems, in a proportion of its own."""
    chance = random.Random(seed)
    for _ in range(count):
        pair, share = chance.sample(systems, 2), chance.random()
        yield "".join(
            f"{both[chance.random() < share]}\n" for both in zip(*pair, strict=True)
        ).encode()


def wmt_task(slug="en-de", corpus=EN_DE):
    return {
        **{"slug": slug, "metrics": FIVE_METRICS, "target_language": corpus.language},
        **{
            "source": str(corpus.folder / "source.txt"),
            "documents": str(corpus.folder / "documents.tsv"),
        },
        "references": list(map(str, corpus.reference_files)),
    }


def write_campaign(folder, tasks, **fields):
    path = folder / "campaign.toml"
    path.write_text(tomli_w.dumps({"slug": "cup", "tasks": tasks, **fields}))
    return path
