"""Compare two systems under every test. It resamples, so a worker does it."""

import math
from typing import Any

import numpy as np

from leaderboard.models import Submission, TaskVersion
from leaderboard.results.evidence import stored_scores
from leaderboard.results.imported import outside_rows
from leaderboard.results.outputs import scored_lines
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array, optional
from scoring.metrics.contract import Kind
from scoring.reports.highlighting import advantages
from scoring.reports.histograms import histogram
from scoring.significance.design import Design
from scoring.significance.pairs import against, wins_ties_losses
from scoring.significance.procedure import fitting_tests, name_in_use
from scoring.significance.samples import difference_interval, measure

BINS = 30
# In a larger test set, n-grams are counted on evenly spaced segments.
NGRAM_SEGMENTS = 5000


def _histogram(values: Array) -> dict[str, Any]:
    counts, edges = histogram(values, BINS)
    return {"counts": counts, "edges": edges}


def compute_pair_details(version: TaskVersion, arguments: dict[str, Any]) -> dict[str, Any]:
    """The report that `pair_reports.py` asks for, unrounded."""
    loaded = load_settled(version)
    spec = arguments["metric"]
    ids = arguments["submissions"]
    subset = loaded.subsets[arguments["subset"]]
    stored = stored_scores(version, ids, subset.reference, only=spec)
    kind = Kind(version.spec["kind"])
    if spec in version.spec["metrics"]:
        design = loaded.design_for(subset, spec)
    else:
        test_set = loaded.test_set
        kind = Kind.REGRESSION
        covered = outside_rows(loaded, subset, stored[ids[0]][spec].segments)
        design = Design(loaded.procedure, test_set.size, test_set.documents, covered)
    first, second = measure(
        design, [(stored[pk][spec].metric, stored[pk][spec].statistics) for pk in ids]
    )
    interval = difference_interval(first, second)
    result: dict[str, Any] = {
        "interval": None if np.isnan(interval).any() else interval,
        "tests": {
            name_in_use(test, design.summary): optional(against(first, [second], test)["p"][0])
            for test in fitting_tests(kind)
        },
        "counts": wins_ties_losses(first, second),
        "resampled": _histogram(first.resamples - second.resamples),
        "segments": _histogram(first.segments - second.segments),
    }
    if arguments["ngrams"]:
        step = math.ceil(design.segments / NGRAM_SEGMENTS)
        rows = np.arange(loaded.test_set.size)[design.rows][::step].tolist()
        result["ngram_segments"] = len(rows)
        submissions = Submission.objects.in_bulk(ids)
        outputs = [scored_lines(version, submissions[pk]) for pk in ids]
        texts = [*outputs, *loaded.references_of(subset).values()]
        ours, theirs, *references = ([lines[row] for row in rows] for lines in texts)
        result["ngrams"] = advantages(ours, theirs, references, loaded.scorer().settings.tokenizer)
    return result
