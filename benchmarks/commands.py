"""Whole `mtscore` processes beside whole `sacrebleu` processes."""

import subprocess
from statistics import median
from time import perf_counter

from benchmarks.data import EN_DE, JA_EN, PROGRAMS, duration, print_header, print_row, times


def seconds(*command):
    start = perf_counter()
    subprocess.run([PROGRAMS / command[0], *command[1:]], check=True, capture_output=True)
    return perf_counter() - start


def ours(action, corpus, outputs, *options):
    references = [part for path in corpus.reference_files for part in ("-r", path)]
    return ["mtscore", action, *references, "-m", "bleu,chrf", *options, *outputs]


def theirs(corpus, outputs, *options):
    return ["sacrebleu", *corpus.reference_files, "-m", "bleu", "chrf", *options, "-i", *outputs]


def race(title, first, second, rounds, pairs=(1, 1)):
    seconds(*first)
    timed = [(seconds(*first), seconds(*second)) for _ in range(rounds)]
    mine, other = map(median, zip(*timed, strict=True))
    print_row(title, duration(mine), duration(other), times(other / pairs[1] / (mine / pairs[0])))


def main():
    print_header("BLEU and chrF, whole process", "mtscore", "sacrebleu", "ratio")
    for corpus in (JA_EN, EN_DE):
        for outputs, rounds in ((corpus.system_files[:1], 9), (corpus.system_files, 3)):
            title = f"{corpus.name}, {len(outputs)} of its systems"
            race(title, ours("score", corpus, outputs), theirs(corpus, outputs), rounds)
    every = EN_DE.system_files
    race(
        "bootstrap: all 325 pairs, against `--paired-bs` on 25",
        ours("compare", EN_DE, every),
        theirs(EN_DE, every, "--paired-bs", "--format", "text"),
        3,
    )
    race(
        "randomization: all 325 pairs, against `--paired-ar` on 25; the ratio is for one pair",
        ours("compare", EN_DE, every, "--test", "randomization"),
        theirs(EN_DE, every, "--paired-ar", "--format", "text"),
        1,
        pairs=(325, 25),
    )


if __name__ == "__main__":
    main()
