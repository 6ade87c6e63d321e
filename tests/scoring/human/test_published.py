"""Published results come back from the raw files."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from scoring import Scorer
from scoring.human.correlation import correlate
from scoring.human.names import match_names
from scoring.human.pooling import human_scores
from scoring.human.ranking import HUMAN, rank_humans
from scoring.readers.judgments import read_judgments
from scoring.readers.plain import read_lines
from tests import needs
from tests.files import on_disk
from tests.judged import of_lines

WMT21 = ["ad-seg-scores-ja-en.csv", "ad-jaen-good-stnd-redup.csv", "judgments.tsv"]
CORRELATIONS = {
    "bleu": (0.8069, 0.6358),
    "chrf": (0.8322, 0.6799),
    "nist": (0.7785, 0.5798),
    "ribes": (0.7357, 0.6299),
    "wer": (0.6937, 0.5327),
}


@cache
def wmt21_scores():
    folder = needs.data("wmt21-ja-en")
    scorer = Scorer([read_lines((folder / "reference.A.txt").read_bytes())], CORRELATIONS, "en")
    return {
        path.stem: scorer.score(read_lines(path.read_bytes())) for path in folder.glob("systems/*")
    }


def judged(path, segments, submitted=()):
    judgments = read_judgments(on_disk(needs.data(path)), of_lines(segments))
    names = match_names(judgments.rows.system.unique(), submitted)
    (scores,) = human_scores([(judgments, {name: match for name, match in names.items() if match})])
    return scores


def published(name, **options):
    return pd.read_csv(needs.data(f"wmt21-ja-en/published/{name}.csv"), sep=r"\s+", **options)


def bare(name):
    return name.rpartition(".")[0]


@pytest.mark.parametrize("file", WMT21)
def test_wmt21_scores_p_values_and_clusters(file):
    human = judged(f"wmt21-ja-en/human/{file}", 1005, wmt21_scores())
    table = published("ad-sys-scores-ja-en")
    expected = dict(zip(map(bare, table["SYS"]), table["Z.SCR"], strict=True))
    assert dict(zip(human.systems, human.values, strict=True)) == pytest.approx(expected, abs=1e-9)

    comparison = rank_humans(human)
    matrix = published("adwilcox-jaen").rename(index=bare, columns=bare)
    for pair in comparison.pairs(HUMAN):
        official = matrix.loc[pair.a, pair.b]
        assert pair.p >= 0.05 if official == 0.12 else pair.p == pytest.approx(official, rel=1e-9)
    clusters = {name: each[HUMAN].cluster for name, each in comparison.systems().items()}
    assert clusters == dict.fromkeys(expected, 2) | {"HuaweiTSC": 1}


@pytest.mark.parametrize("file", WMT21)
def test_wmt21_correlations(file):
    agreement = correlate(judged(f"wmt21-ja-en/human/{file}", 1005, wmt21_scores()), wmt21_scores())
    figures = {
        (each.metric, each.level, each.statistic): each.value for each in agreement.correlations
    }
    for metric, expected in CORRELATIONS.items():
        values = [figures[metric, "system", name] for name in ("pearson", "spearman")]
        assert values == pytest.approx(expected, abs=5e-5)
    if file == "judgments.tsv":
        assert not agreement.note
        assert figures["chrf", "segment", "pearson"] > 0.1
    else:
        assert "do not seem to be line numbers" in agreement.note
        assert all(level == "system" for _, level, _ in figures)


def test_wmt24_from_appraises_export():
    human = judged("wmt24-en-ja/human/esa.csv", 998)
    table = pd.read_csv(needs.data("wmt24-en-ja/human/expected.tsv"), sep="\t", index_col="system")
    assert sorted(human.systems) == sorted(table.index)
    np.testing.assert_allclose(human.values, table.loc[human.systems, "mean"], atol=5e-5)
    assert human.segments.tolist() == table.loc[human.systems, "segments"].tolist()


@pytest.mark.parametrize("file", ["mqm_ted_ende.tsv", "mqm_ted_ende.avg_seg_scores.tsv"])
def test_mqm_penalties(file):
    human = judged(f"mqm-ted-en-de/{file}", 606)
    names = [name.removesuffix("-A") if name.startswith("ref") else name for name in human.systems]
    penalties = dict(zip(names, -human.values, strict=True))
    expected = {"ref": 0.91, "Facebook-AI": 1.06, "Online-W": 1.12, "VolcTrans-AT": 1.24}
    expected |= {"HuaweiTSC": 1.50, "UEdin": 1.77, "Nemo": 2.14}
    assert {name: penalties[name] for name in expected} == pytest.approx(expected, abs=0.01)
