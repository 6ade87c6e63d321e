import json
import os
import subprocess
import sys
from statistics import correlation

import pytest
import sacrebleu

from tests import needs
from tests.latex import assert_compiles

FOLDER = needs.DEMO / "de-en"
REFERENCE = ("-r", FOLDER / "reference.txt")
SYSTEMS = sorted(FOLDER.glob("systems/*"))


def mtscore(*arguments, status=0, flags=(), **options):
    command = [sys.executable, *flags, "-m", "scoring", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, cwd=needs.ROOT, **options)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def document(*arguments, **options):
    return json.loads(mtscore(*arguments, "--format", "json", **options).stdout)


def test_score_reads_standard_input_and_equals_sacrebleu():
    text, reference = SYSTEMS[0].read_text(), REFERENCE[1].read_text().splitlines()
    (system,) = document("score", *REFERENCE, "-m", "bleu,chrf++", "-", input=text)["systems"]
    assert list(system["scores"]) == ["bleu", "chrf++"]
    official = sacrebleu.corpus_bleu(text.splitlines(), [reference]).score
    assert system["scores"]["bleu"]["value"] == pytest.approx(official, abs=1e-9)
    assert "tok:13a" in system["scores"]["bleu"]["signature"]


def test_compare_gives_each_pair_once_and_the_best_first():
    report = document("compare", *REFERENCE, "-m", "ter,bleu", *SYSTEMS)
    assert (
        len({(each["metric"], *sorted([each["a"], each["b"]])) for each in report["pairs"]}) == 42
    )
    assert len(report["pairs"]) == 42
    worst = report["systems"][-1]
    assert (worst["name"], worst["scores"]["ter"]["rank"]) == ("Word-by-word", [7, 7])
    assert {"difference", "p", "p_adjusted", "effect_size"} <= set(report["pairs"][0])


def test_correlate_adds_the_human_ranking():
    human = ("--human", FOLDER / "judgments.csv", "--leave-out", "Word-by-word")
    report = document("correlate", *REFERENCE, *human, *SYSTEMS)
    assert report["human"]["systems"][-1]["name"] == "Word-by-word"
    assert (report["correlations"][0]["n"], report["left_out"]["correlations"][0]["n"]) == (7, 6)
    bleu = {each["name"]: each["scores"]["bleu"]["value"] for each in report["systems"]}
    pairs = [(bleu[each["name"]], each["score"]) for each in report["human"]["systems"]]
    assert report["correlations"][0]["value"] == pytest.approx(
        correlation(*zip(*pairs, strict=True))
    )
    assert (
        "Metric against metric: fluency"
        in mtscore("correlate", *REFERENCE, *human, *SYSTEMS).stdout
    )


def test_labels_in_a_table_and_a_subset():
    folder = needs.DEMO / "reviews"
    arguments = ("-r", folder / "gold.csv", "-m", "recall:label=neutral", "--subset", "fold=2")
    (system,) = document("score", *arguments, folder / "systems/Always-neutral.csv")["systems"]
    assert system["scores"]["recall:label=neutral"]["value"] == 100


def test_latex_compiles(tmp_path):
    assert_compiles(mtscore("compare", *REFERENCE, "--format", "latex", *SYSTEMS).stdout, tmp_path)


def test_wmts_xml_alone_is_enough():
    report = document("score", "-r", needs.data("wmt21-ja-en/newstest2021.ja-en.all.xml"))
    expected = json.loads(needs.data("wmt21-ja-en/expected.json").read_text())
    assert {each["name"]: each["scores"]["chrf"]["value"] for each in report["systems"]} == (
        pytest.approx({name: values["chrf"] for name, values in expected.items()}, abs=1e-6)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("score", *REFERENCE, "absent.txt"), "Cannot read absent.txt"),
        (("score", *REFERENCE, FOLDER / "judgments.csv"), "judgments.csv"),
        (("score", *REFERENCE, "-m", "blue", SYSTEMS[0]), "Unknown metric 'blue'"),
        (("score", *REFERENCE, "-l", "de-en", SYSTEMS[0]), "looks like a language pair"),
        (("compare", *REFERENCE, "--test", "mcnemar", *SYSTEMS), "does not fit"),
        (("compare", *REFERENCE, "--alpha", "5", *SYSTEMS), "between 0 and 1"),
    ],
)
def test_bad_input_exits_2_with_a_message(arguments, message):
    result = mtscore(*arguments, status=2)
    assert message in result.stderr
    assert not result.stdout


def test_help_loads_nothing_heavy():
    imported = mtscore("--help", flags=("-X", "importtime")).stderr.split()
    assert "typer" in imported
    assert not {"numba", "pandas", "numpy", "django"} & set(imported)


def test_it_needs_neither_django_nor_a_folder_for_compiled_code():
    # This leaves Numba no place for its cache, as a read-only install with no home does.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "ZipCacheLocator"}
    result = mtscore("score", *REFERENCE, SYSTEMS[0], flags=("-X", "importtime"), env=environment)
    assert "BLEU" in result.stdout
    assert "django" not in result.stderr.split()


def test_tables_say_their_subset_and_who_was_left_out():
    subset = ("--documents", FOLDER / "documents.tsv", "--subset", "domain=news")
    for command, title in (("score", "Scores"), ("compare", "Ranking")):
        printed = mtscore(command, *REFERENCE, *subset, *SYSTEMS).stdout
        assert printed.startswith(f"{title} (domain=news)")
    human = ("--human", FOLDER / "judgments.csv", "--leave-out", "Wren", "--judged-only")
    printed = mtscore("correlate", *REFERENCE, *human, *SYSTEMS).stdout
    assert "Metric against metric: adequacy, judged segments only, without Wren\n" in printed


def test_compare_says_when_no_test_is_possible():
    news = (
        "--documents",
        FOLDER / "documents.tsv",
        "--subset",
        "domain=news",
        "--unit",
        "document",
    )
    printed = mtscore("compare", *REFERENCE, *news, *SYSTEMS).stdout
    assert "no test is possible on 4 documents" in printed
    assert "power" not in printed
