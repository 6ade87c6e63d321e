"""How often each test calls two equal systems different, and how often an interval covers.

Two real systems are made equal by swapping their segments, or whole documents, at random. An
interval's truth is the score on the whole test set, from which other test sets are drawn.

Each domain is then measured alone, by document. For power, the documents of a real pair are drawn
anew, so the truth is its gap. It is measured on the pairs whose gap is about the detectable one.
"""

import sys
from itertools import combinations

import numpy as np
from sacrebleu import BLEU
from sacrebleu.significance import _paired_bs_test

import scoring
from benchmarks.data import DATA, EN_DE, lines, print_header, print_row
from scoring.significance.design import Design
from scoring.significance.pairs import against
from scoring.significance.procedure import TESTS, Procedure
from scoring.significance.samples import measure

TRIALS, SACREBLEU_TRIALS, ALPHA = 2000, 500, 0.05
DOMAIN_TRIALS, POWER_TRIALS = 10_000, 200
DOMAINS = ("literary", "news", "social", "speech")
# What is swapped, and the test's unit.
CASES = [("segment", "segment"), ("document", "document"), ("document", "segment")]


def share(hits):
    return f"{np.mean(hits):.1%}"


def swapped_pairs(statistics, groups, trials):
    random = np.random.default_rng(1)
    for _ in range(trials):
        a, b = (statistics[at] for at in random.choice(len(statistics), 2, replace=False))
        swaps = (random.random(groups.max() + 1) < 0.5)[groups, None]
        yield np.where(swaps, a, b), np.where(swaps, b, a)


def rates(scores, documents, tests, swapped, unit, trials=TRIALS):
    metric, found = scores[0].metric, {test: [] for test in tests}
    groups = Design(Procedure(unit=swapped), len(documents), documents).units
    for seed, pair in enumerate(
        swapped_pairs([each.statistics for each in scores], groups, trials)
    ):
        design = Design(Procedure(unit=unit, seed=seed), len(documents), documents)
        first, second = measure(design, [(metric, statistics) for statistics in pair])
        for test, hits in found.items():
            hits.append(against(first, [second], test)["p"][0] < ALPHA)
    return {test: share(hits) for test, hits in found.items()}


def sacrebleus_rate(documents, swapped):
    """Its own test, on its own statistics."""
    bleu, hits = BLEU(references=EN_DE.references()), []
    statistics = [
        np.array(bleu._extract_corpus_statistics(each, None)) for each in EN_DE.systems().values()
    ]
    bleu._extract_corpus_statistics = lambda rows, references: rows
    groups = Design(Procedure(unit=swapped), len(documents), documents).units
    for seed, (a, b) in enumerate(swapped_pairs(statistics, groups, SACREBLEU_TRIALS), 1):
        baseline = {"BLEU": (a, bleu._compute_score_from_stats(a.sum(axis=0)))}
        _, results = _paired_bs_test(baseline, "other", b, None, {"BLEU": bleu}, seed=seed)
        hits.append(results["BLEU"].p_value < ALPHA)
    return share(hits)


def redrawn(members, random):
    """The rows and document ids of a test set drawn from these groups of rows."""
    chosen = random.integers(0, len(members), len(members))
    ids = [str(at) for at, group in enumerate(chosen) for _ in members[group]]
    return np.concatenate([members[group] for group in chosen]), ids


def members_of(documents, unit):
    groups = Design(Procedure(unit=unit), len(documents), documents).units
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def coverage(scores, documents, drawn, unit):
    members, random, hits = members_of(documents, drawn), np.random.default_rng(2), []
    for seed in range(TRIALS):
        truth, (rows, ids) = scores[seed % len(scores)], redrawn(members, random)
        design = Design(Procedure(unit=unit, seed=seed), len(ids), ids)
        (sample,) = measure(design, [(truth.metric, truth.statistics[rows])])
        hits.append(sample.interval[0] <= truth.value <= sample.interval[1])
    return share(hits)


def power(scores, documents, comparison):
    members, ranking = members_of(documents, "document"), comparison.rankings["bleu"]
    random, hits = np.random.default_rng(4), []
    for a, b in combinations(range(len(scores)), 2):
        detectable = ranking.detectable_between(a, b)
        if detectable and 0.9 < abs(scores[a].value - scores[b].value) / detectable < 1.1:
            for seed in range(POWER_TRIALS):
                rows, ids = redrawn(members, random)
                design = Design(Procedure(unit="document", seed=seed), len(ids), ids)
                first, second = measure(
                    design, [(scores[at].metric, scores[at].statistics[rows]) for at in (a, b)]
                )
                hits.append(against(first, [second], "bootstrap")["p"][0] < ALPHA)
    return share(hits)


def print_domains(every, all_documents):
    domains = np.array([line.split("\t")[0] for line in lines(EN_DE.folder / "documents.tsv")])
    print_header(
        "domain",
        "documents",
        "false positives",
        "pairs of 325 left by Holm",
        "coverage",
        "power",
        "randomization: false positives",
        "randomization: pairs left",
    )
    for domain in DOMAINS:
        rows = np.flatnonzero(domains == domain)
        scores, documents = (
            [each.subset(rows) for each in every],
            [all_documents[at] for at in rows],
        )
        named = {str(at): {"bleu": each} for at, each in enumerate(scores)}
        default, randomized = (
            scoring.compare(named, documents, unit="document", test=test)
            for test in ("bootstrap", "randomization")
        )
        by_document = {"swapped": "document", "unit": "document"}
        print_row(
            domain,
            len(set(documents)),
            rates(scores, documents, ["bootstrap"], **by_document, trials=DOMAIN_TRIALS)[
                "bootstrap"
            ],
            default.rankings["bleu"].beats.sum(),
            coverage(scores, documents, "document", "document"),
            power(scores, documents, default),
            rates(scores, documents, ["randomization"], **by_document)["randomization"],
            randomized.rankings["bleu"].beats.sum(),
        )


def classifiers(documents):
    """A real model's labels, and the same with a tenth of them redrawn."""
    gold, model = (
        lines(DATA / f"tweeteval/sentiment/{name}.txt")[: len(documents)]
        for name in ("gold", "roberta")
    )
    random = np.random.default_rng(3)
    noisy = np.where(random.random(len(gold)) < 0.1, random.permutation(model), model).tolist()
    return [scoring.Scorer([gold], ["accuracy"]).score(each)["accuracy"] for each in (model, noisy)]


def print_tests(scores, documents):
    on_text = [test for test in TESTS if test != "mcnemar"]
    columns = [
        rates(scores, documents, on_text, *case)
        | rates(classifiers(documents), documents, ["mcnemar"], *case)
        for case in CASES
    ]
    print_header("test", *(f"{swapped}s swapped, tested by {unit}" for swapped, unit in CASES))
    for test, info in TESTS.items():
        print_row(info.title, *(column[test] for column in columns))
    theirs = (
        sacrebleus_rate(documents, swapped) if unit == "segment" else "–" for swapped, unit in CASES
    )
    print_row("sacrebleu's `--paired-bs`", *theirs)
    print_row(
        "coverage of the 95% interval", *(coverage(scores, documents, *case) for case in CASES)
    )


def main():
    """With `tests` or `domains` as its argument, it prints that table alone."""
    scorer, documents = scoring.Scorer(EN_DE.references(), ["bleu"], "de"), EN_DE.documents()
    scores = [scorer.score(output)["bleu"] for output in EN_DE.systems().values()]
    tables = {"tests": print_tests, "domains": print_domains}
    for name in sys.argv[1:] or tables:
        tables[name](scores, documents)


if __name__ == "__main__":
    main()
