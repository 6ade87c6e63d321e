import csv
import io
import json

import pytest

from scoring.reports.latex import escape, write_latex
from scoring.reports.table import Column, Estimate, Probability, Range, Table
from scoring.reports.writers import write_csv, write_json, write_text
from tests.latex import assert_compiles

HOSTILE_NAMES = [
    "".join(map(chr, range(256))),
    r"\input{/etc/passwd} \end{document} 50% & $x^2$ #1 a_b ~ }{",
    "[3pt]",
    "*star",
    "line\n\nbreak",
    "日本語 한국어 हिन्दी العربية 😀 \u202e\u200d\ufeff",
    "Žluťoučký Łódź Ærø ą ș ế e\u0301 \u0301",
    "^^5cinput",
]
TABLE = Table(
    "Ranking",
    [Column("Rank"), Column("System"), Column("BLEU", 2), Column("p", 3)],
    [
        [Range(1, 1), "=1+1", Estimate(45.126, (44.0, 46.2)), Probability(1e-9)],
        [Range(2, 3), "日本\x1b[31m", Estimate(None, None), Probability(0.25)],
    ],
    rules={1},
    notes=["A note."],
)


def test_text_is_aligned_and_inert():
    assert write_text(TABLE).splitlines()[1:] == [
        "Rank  System                        BLEU       p",
        "────  ────────────  ────────────────────  ──────",
        "1     =1+1          45.13 [44.00, 46.20]  <0.001",
        "────  ────────────  ────────────────────  ──────",
        "2–3   日本\\x1b[31m                     –   0.250",
        "",
        "A note.",
    ]


def test_csv_has_a_column_for_each_figure_and_no_formula():
    assert list(csv.reader(io.StringIO(write_csv(TABLE))))[:2] == [
        ["Rank from", "Rank to", "System", "BLEU", "BLEU low", "BLEU high", "p"],
        ["1", "1", "'=1+1", "45.126", "44.0", "46.2", "1e-09"],
    ]


def test_json_keeps_text_and_nulls():
    assert json.loads(write_json(TABLE))["rows"][1] == [
        2,
        3,
        "日本\x1b[31m",
        None,
        None,
        None,
        0.25,
    ]


def test_latex_has_a_rule_between_clusters():
    body = write_latex(TABLE).split("\\midrule\n")[1:]
    assert [part.split(" & ")[0] for part in body] == ["1", r"2\textendash{}3"]


def test_latex_keeps_text_as_text():
    assert escape(r"a_b & \x --- é") == r"a\_b \& \textbackslash{}x -{}-{}- \'{e}"


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_whatever_the_names_hold(engine, tmp_path):
    names = [Column(name) for name in HOSTILE_NAMES]
    hostile = Table(
        HOSTILE_NAMES[1], names, [[name] * len(names) for name in HOSTILE_NAMES], {2}, HOSTILE_NAMES
    )
    large = Table("Large", [Column(str(at), 0) for at in range(130)], [["~"] * 130] * 130)
    empty = Table("Empty", [Column("System")], [])
    assert_compiles("".join(map(write_latex, (TABLE, hostile, large, empty))), tmp_path, engine)


@pytest.mark.parametrize(
    ("value", "text"),
    [(3.4e38, "3.40e+38"), (-2e9, "-2.00e+09"), (123456789.5, "123456789.5000")],
)
def test_a_huge_figure_is_shown_with_an_exponent(value, text):
    assert Table("", [Column("MSE", 4)], [[value]]).shown_rows() == [[text]]
