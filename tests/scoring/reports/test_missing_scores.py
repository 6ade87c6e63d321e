"""What has no score has no rank, and what was not tested is not called a tie."""

import json

import numpy as np
import pytest

from scoring import Scorer, compare
from scoring.human.coefficients import williams
from scoring.human.correlation import Agreement, MetricPair
from scoring.human.pooling import human_scores
from scoring.human.ranking import HUMAN, HumanProcedure, rank_humans
from scoring.readers.judgments import read_judgments
from scoring.reports import comparisons
from scoring.reports.human import metric_pair_table
from scoring.reports.writers import write_json, write_latex
from tests.files import table_file
from tests.judged import of_lines


@pytest.fixture(scope="module")
def with_a_constant():
    """Pearson's correlation is undefined for a constant output."""
    gold = np.arange(60.0)
    scorer, noise = Scorer([gold], ["pearson"]), np.random.default_rng(1).normal(size=(2, 60))
    outputs = {"constant": np.ones(60), "a": gold + 9 * noise[0], "b": gold + 9 * noise[1]}
    return compare({name: scorer.score(output) for name, output in outputs.items()})


def judged(rows, header=("system", "segment", "score"), **options):
    judgments = read_judgments(table_file("j.csv", [header, *rows]), of_lines(60))
    return rank_humans(human_scores([(judgments, {})])[0], HumanProcedure(**options))


def test_an_undefined_score_has_no_rank_and_no_line_above_it(with_a_constant):
    table = comparisons.ranking_table(with_a_constant, "pearson")
    rows = json.loads(write_json(table))["rows"]
    assert [row[:3] for row in rows] == [[1, 2, 1], [1, 2, 1], [None, None, None]]
    assert write_latex(table).count("\\midrule") == 1
    assert "1 system has no Pearson score, and so no rank and no test." in table.notes[0]
    last = comparisons.comparison_json(with_a_constant)["systems"][-1]["scores"]["pearson"]
    assert (last["rank"], last["cluster"]) == (None, None)


def test_its_pairs_are_shown_as_untested(with_a_constant):
    matrix = comparisons.matrix_table(with_a_constant, "pearson")
    assert [row[1:] for row in matrix.rows] == [
        ["", "~", "n/a"],
        ["~", "", "n/a"],
        ["n/a", "n/a", ""],
    ]
    assert not matrix.rules
    assert "n/a: not tested" in " ".join(matrix.notes)
    pairs = comparisons.pair_table(with_a_constant, ["pearson"]).rows
    assert [row[-2:] for row in pairs[1:]] == [[None, "not tested"]] * 2
    assert pairs[0][-1] == "no"


def test_system_level_scores_are_untested_not_tied():
    comparison = judged([("A", 1), ("B", 3)], ("system", "score"))
    matrix = comparisons.matrix_table(comparison, HUMAN)
    assert matrix.rows[0][2] == "n/a"
    assert "no significant difference" not in " ".join(matrix.notes)
    assert comparisons.pair_table(comparison, [HUMAN]).rows[0][-1] == "not tested"


def test_a_paired_test_leaves_out_systems_that_share_no_segment():
    lines = {"A": range(30), "B": range(30), "C": range(30, 60)}
    rows = [
        (name, line, 90 - 20 * at + line % 5)
        for at, name in enumerate(lines)
        for line in lines[name]
    ]
    comparison = judged(rows, test="wilcoxon", correction="bonferroni")
    shared, *apart = comparison.pairs(HUMAN)
    assert [(pair.p, pair.effect_size, pair.significant) for pair in apart] == [(None,) * 3] * 2
    assert shared.p_adjusted == shared.p
    assert "2 pairs were not tested" in comparisons.cluster_sentence(comparison, HUMAN)
    unpaired = judged(rows).pair(0, 2, HUMAN)
    assert (unpaired.significant, unpaired.effect_size) == (True, None)


def test_an_undefined_williams_test_is_untested():
    assert np.isnan(williams(0.5, -0.5, 0.5, 10))
    agreement = Agreement("DA", [], [MetricPair("a", "b", 0.2, None)], {})
    table = metric_pair_table(agreement, {"a": "A", "b": "B"}, 0.05, "Metrics")
    assert table.rows[0][-1] == "not tested"
