"""Workbooks as spreadsheet programs and libraries save them."""

import datetime
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from scoring import InputError
from scoring.readers.files import File
from scoring.readers.limits import Limits
from scoring.readers.workbook import workbook_rows
from tests.files import workbook
from tests.workbooks import from_xml


def rows_of(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return workbook_rows(File("a.xlsx", buffer.getvalue()), Limits())


def cells_of(file):
    return [cells for _, cells in workbook_rows(file, Limits())]


def book_with(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


TEXTS = st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1)


@settings(max_examples=40)
@given(st.lists(st.lists(st.none() | TEXTS | st.integers(-(10**14), 10**14), max_size=5)))
def test_it_reads_what_openpyxl_reads(rows):
    file = workbook("a.xlsx", rows)
    sheet = openpyxl.load_workbook(io.BytesIO(file.data)).active
    theirs = {
        (cell.row, cell.column): str(cell.value)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }
    read_rows = workbook_rows(file, Limits())
    ours = {(row, at): text for row, cells in read_rows for at, text in enumerate(cells, 1) if text}
    assert ours == theirs
    assert len({len(cells) for _, cells in read_rows}) <= 1


def test_formatted_empty_cells_are_nothing_however_far():
    book = book_with(["id", "label"], [], [1])
    for place in ("ZZ1", "XFD3", "A1048576", "XFD1048576"):
        book.active[place].font = Font(bold=True)
    assert rows_of(book) == [(1, ["id", "label"]), (3, ["1", ""])]
    book.active["B1048576"] = "far"
    assert rows_of(book)[-1] == (1048576, ["", "far"])
    book.active["XFD3"] = "too far"
    with pytest.raises(InputError, match=r"cell 'XFD3' is past the limit .* 200 columns"):
        rows_of(book)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheets_are_ignored(state):
    book = book_with(["shown"])
    book.create_sheet("Empty")
    book.create_sheet("Lists").append(["=A2", "other"])
    book["Lists"].sheet_state = state
    assert rows_of(book) == [(1, ["shown"])]
    book["Empty"].append(["more"])
    with pytest.raises(InputError, match=r"several sheets \('Sheet', 'Empty'\)"):
        rows_of(book)


@pytest.mark.parametrize("is_from_1904", [False, True])
def test_booleans_dates_and_numbers(is_from_1904):
    values = {
        "TRUE": True,
        "FALSE": False,
        "2024-05-03": datetime.date(2024, 5, 3),
        "2024-05-03 14:30:00": datetime.datetime(2024, 5, 3, 14, 30),
        "14:30:00": datetime.time(14, 30),
        "1 day, 2:00:00": datetime.timedelta(hours=26),
        "0.25": 0.25,
        "7": 7.0,
        "123456789012345": 123456789012345,
        "3.4e+38": 3.4e38,
    }
    book = book_with(list(values.values()))
    book.active["G1"].number_format = '0.00% "daily"'
    if is_from_1904:
        book.epoch = CALENDAR_MAC_1904
    assert rows_of(book) == [(1, list(values))]


def test_a_long_id_keeps_the_digits_that_are_stored_and_gains_none():
    stored = ("1234567890123456789", "1.23456789012346E+18", "1.23456789012345E+14")
    file = from_xml("<row>" + "".join(f"<c><v>{each}</v></c>" for each in stored) + "</row>")
    assert cells_of(file) == [["1234567890123456789", "1.23456789012346e+18", "123456789012345"]]


def test_a_formula_is_its_stored_result():
    cells = '<c><f>1-1</f><v>0</v></c><c t="str"><f>""</f><v/></c><c t="b"><f>1=1</f><v>1</v></c>'
    assert cells_of(from_xml(f"<row>{cells}</row>")) == [["0", "", "TRUE"]]
    with pytest.raises(InputError, match="cell 'B2' holds a formula with no stored result"):
        rows_of(book_with(["id", "label"], [1, "=A2+1"]))
    with pytest.raises(InputError, match="row 1 holds a formula with no stored result"):
        cells_of(from_xml(f"<row>{cells}</row>", settings='<calcPr fullCalcOnLoad="1"/>'))


def test_shared_strings_are_read_without_their_styles_and_readings():
    shared = (
        "<si><r><rPr><b/></rPr><t>東</t></r>\n<r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>"
        "<si/><x:si><x:t>a_x000D_\nb_x005F_x000D_</x:t></x:si>"
    )
    cells = "".join(f'<x:c t="s"><x:v>{at}</x:v></x:c>' for at in range(3))
    assert cells_of(from_xml(f"<x:row>{cells}</x:row>", shared)) == [["東京", "", "a\r\nb_x000D_"]]


@pytest.mark.parametrize(
    "cells",
    [
        '<c t="s"><v>5</v></c>',
        "<c><v>five</v></c>",
        '<c r="B1"><v>1</v></c><c r="B1"><v>2</v></c>',
        "<c>",
    ],
)
def test_damage_is_refused(cells):
    with pytest.raises(InputError, match="damaged"):
        cells_of(from_xml(f"<row>{cells}</row>"))
