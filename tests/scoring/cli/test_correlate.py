"""`mtscore correlate` on files as their makers published them."""

import json

import numpy as np
import pytest

from tests import needs
from tests.files import table_file
from tests.judged import LIVONIAN, LIVONIAN_RATINGS, LIVONIAN_TEST_SET
from tests.scoring.cli.test_mtscore import REFERENCE, SYSTEMS, document, mtscore


def human(report):
    return {system["name"]: system["score"] for system in report["human"]["systems"]}


def correlation(report, *wanted):
    rows = report["correlations"]
    return next(row for row in rows if (row["metric"], row["level"], row["statistic"]) == wanted)


def test_wmt22_into_livonian():
    files = ("-r", needs.data(LIVONIAN_TEST_SET), "--human", needs.data(LIVONIAN_RATINGS))
    result = mtscore("correlate", *files, "-m", "chrf", "--format", "json")
    report = json.loads(result.stdout)
    assert human(report) == pytest.approx(LIVONIAN, abs=5e-5)
    assert correlation(report, "chrf", "system", "pearson")["n"] == 5
    assert correlation(report, "chrf", "segment", "pearson")["value"] > 0.3
    for said in ("sentence level", "2,625 of 5,327 rows are left out", "numbers start at 1"):
        assert said in result.stderr


@pytest.mark.parametrize("is_folder", [True, False])
def test_wmt25s_scores_join_its_outputs(is_folder, tmp_path):
    folder, metric = needs.data("wmt25-en-ja"), "MetricX-24-Hybrid-XL"
    outputs = sorted(folder.glob("systems/*"))
    files = [folder / "automatic_scores" / output.name for output in outputs]
    # The same scores as ratings, joined here by the order of the documents in an output.
    rows = [("system", "score")]
    order = [json.loads(line)["doc_id"] for line in outputs[0].read_text().splitlines()]
    for file in files:
        scores = map(json.loads, file.read_text().splitlines())
        by_name = {row["document_id"]: row["metric_scores"][metric] for row in scores}
        for name in order:
            rows += [(file.stem, x) for x in by_name[name.split("_#_")[2].removeprefix("vid_")]]
    (tmp_path / "j.csv").write_bytes(table_file("j.csv", rows).data)
    outside = [f"--outside={metric}={path}" for path in ([files[0].parent] if is_folder else files)]
    options = ("-r", outputs[0], "-m", "chrf", "--human", tmp_path / "j.csv", *outside)
    report = correlation(document("correlate", *options, *outputs), metric, "segment", "pearson")
    assert (report["value"], report["n"]) == (pytest.approx(1), 3 * 332)


def test_weights_and_columns_by_number(tmp_path):
    rows = [("who", "seg_id", "category", "severity")]
    rows += [(path.stem, 1, "Other", "Critical") for path in SYSTEMS]
    (tmp_path / "mqm.tsv").write_bytes(table_file("mqm.tsv", rows, "\t").data)
    options = ("--human", tmp_path / "mqm.tsv", "--column", "system=1", "--weight", "critical=10")
    report = document("correlate", *REFERENCE, "-m", "chrf", *options, *SYSTEMS)
    np.testing.assert_array_equal(list(human(report).values()), [-10] * 7)


def test_comets_scores_of_another_text_are_refused(tmp_path):
    scored = {"A.txt": [{"mt": text, "COMET": 0.5} for text in ("b", "a")]}
    (tmp_path / "c.json").write_text(json.dumps(scored))
    (tmp_path / "j.csv").write_text("system,score\nA,1\n")
    (output := tmp_path / "A.txt").write_text("a\nb\n")
    options = ("--human", tmp_path / "j.csv", f"--outside=COMET={tmp_path / 'c.json'}")
    result = mtscore("correlate", "-r", output, "-m", "chrf", *options, output, status=2)
    assert "for line 1 of 'A.txt' it scored 'b'" in result.stderr
