"""mtscore on test sets that lack all or some references."""

import json
from statistics import fmean

import pytest
import sacrebleu

from scoring.cli.commands import app
from scoring.errors import InputError
from tests import needs
from tests.reference_free import as_jsonl, length_fit, reference_free  # noqa: F401

FOLDER = needs.DEMO / "de-en"
SYSTEMS = sorted(FOLDER.glob("systems/*"))
SOURCE, REFERENCE, DOCUMENTS, FIRST = (
    (FOLDER / name).read_text().splitlines()
    for name in ("source.txt", "reference.txt", "documents.tsv", SYSTEMS[0])
)


@pytest.fixture
def mtscore(reference_free, capsys):  # noqa: F811
    """Run it in this process, which has the metrics."""

    def run(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command", [["score"], ["compare"], ["correlate", "--human", FOLDER / "judgments.csv"]]
)
def test_a_source_takes_the_place_of_a_reference(mtscore, command):
    given = [*command, "--source", FOLDER / "source.txt", *SYSTEMS]
    report = json.loads(mtscore(*given, "-m", "length-fit", "--format", "json").out)
    scores = {each["name"]: each["scores"]["length-fit"]["value"] for each in report["systems"]}
    expected = fmean(map(length_fit, FIRST, SOURCE, strict=True))
    assert scores[SYSTEMS[0].stem] == pytest.approx(expected)
    with pytest.raises(InputError, match=r"bleu needs a reference.*length-fit"):
        mtscore(*given)
    with pytest.raises(InputError, match=r"Give a reference \(-r\) or"):
        mtscore(*command, *SYSTEMS)


def test_tables_say_on_how_many_segments_a_metric_stands(mtscore, tmp_path):
    documents = [line.split("\t") for line in DOCUMENTS]
    path = tmp_path / "set.jsonl"
    path.write_text("\n".join(as_jsonl(SOURCE, [REFERENCE[:40] + [None] * 20], documents)))
    given = ["-r", path, "-m", "bleu,length-fit", *SYSTEMS]
    for command in (["score"], ["compare"], ["compare", "--show", "pairs"]):
        printed = mtscore(*command, *given)
        assert "BLEU stands on the segments that have a reference: 40 of 60." in printed.out
        assert printed.err.count("no reference for 4 of the 12 documents: 'talk-1'") == 1
    report = json.loads(mtscore("score", *given, "--segments", "--format", "json").out)
    bleu = report["systems"][0]["scores"]["bleu"]
    assert bleu["value"] == pytest.approx(sacrebleu.corpus_bleu(FIRST[:40], [REFERENCE[:40]]).score)
    assert (bleu["referenced_segments"], bleu["segments"][40:]) == (40, [None] * 20)
    assert "BLEU has no score." in mtscore("compare", *given, "--subset", "domain=talk").out
    judged = mtscore("correlate", *given, "--human", FOLDER / "judgments.csv").out
    assert "BLEU stands on the segments that have a reference: 40 of 60." in judged
