"""Labels, numbers or text in a table: which column holds them, and which their ids."""

import csv
import re
from collections import Counter
from collections.abc import Collection

from scoring.errors import InputError, quoted, refuse
from scoring.readers.content import Content, Key, Part, Role
from scoring.readers.delimited import delimited_rows, find_delimiter, first_lines, is_quoted
from scoring.readers.files import File
from scoring.readers.limits import Limits
from scoring.readers.plain import split_lines
from scoring.readers.sheets import (
    NUMBER,
    Sheet,
    simplified,
    to_sheet,
    whole_number,
    with_decimal_points,
)
from scoring.readers.workbook import workbook_rows

IDS = (
    *("id", "itemid", "exampleid", "sampleid", "sentenceid", "segmentid", "segid", "pairid"),
    *("tweetid", "guid", "uid", "idx", "index", "item", "segment", "line", "row", ""),
)
_SCORES = ("probability", "prob", "proba", "score", "confidence")
_PREDICTIONS = (
    *("prediction", "predictions", "predicted", "pred", "predictedlabel", "predlabel", "ypred"),
    *("hypothesis", "hyp", "output", "mt"),
)
_GOLD = ("gold", "goldlabel", "truelabel", "truth", "ytrue", "reference", "ref")
_EITHER = ("label", "labels", "class", "category", "target", "translation", "answer", "y", "value")
TEXTS = ("text", "sentence", "source", "src")
SUBSETS = ("domain", "genre", "fold", "subset", "split", "part")
DOCUMENTS = ("document", "documentid", "docid", "doc")
_KNOWN = frozenset((*IDS, *_SCORES, *_PREDICTIONS, *_GOLD, *_EITHER, *TEXTS))
_COMMA_NUMBER = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


def read_items(
    file: File, text: str, role: Role, kind: str, ids: Collection[Key], limits: Limits
) -> Content:
    """A table, or else plain lines. `ids` are the test set's, where those are known."""
    is_text = kind == "translation" or role == "source"
    is_numeric = not is_text and (kind == "regression" or (kind, role) == ("detection", "output"))
    if file.is_workbook:
        sheet: Sheet | None = to_sheet(iter(workbook_rows(file, limits)), _KNOWN, limits)
    elif is_numeric and _has_decimal_commas(text, ids):
        sheet = None
    else:
        sheet = _as_table(file, text, is_text, ids, limits)

    if sheet is None:
        content = Content("text", [Part(role, lines=_one_column(file, text, is_text, limits))])
    else:
        content = _from_sheet(sheet, role, kind, is_text)
    part = content.parts[0]
    if is_numeric:
        part.lines = with_decimal_points(part.lines)
    if (kind, role) == ("classification", "reference") and not (sheet and sheet.header):
        _refuse_possible_header(file, part.lines)
    return content


def _is_serial(values: list[str]) -> bool:
    """Whether nearly all are different row numbers; the exceptions are then named as such."""
    rows = {int(value) for value in values if value.isdecimal() and len(value) < 10}
    return sum(row <= 1.1 * len(values) + 1 for row in rows) >= max(2, 0.8 * len(values))


def _are_ids(values: list[str], ids: Collection[Key]) -> bool:
    return _is_serial(values) or 2 * sum(("", value) in ids for value in set(values)) > len(values)


def _has_decimal_commas(text: str, ids: Collection[Key]) -> bool:
    """`0,53` may be one number, or the id 0 with the value 53."""
    sample = first_lines(text)
    rows = [line for line in sample if _COMMA_NUMBER.fullmatch(line.strip())]
    others = [line for line in sample if line not in rows]
    if len(others) > 2 or "," in "".join(others) or "," not in "".join(rows):
        return False
    rows = [line for line in text.split() if _COMMA_NUMBER.fullmatch(line)]
    wholes = [line.partition(",")[0] for line in rows]
    if others or 2 * len(set(wholes)) <= len(wholes) or not all("," in line for line in rows):
        return True
    if _are_ids(wholes, ids) and len(rows) >= 10:
        return False
    raise InputError(
        "A line of two numbers around a comma may be an id with its value, or one number with a"
        " decimal comma. Add a header (id,score), or write decimal points."
    )


def _as_table(
    file: File, text: str, is_text: bool, ids: Collection[Key], limits: Limits
) -> Sheet | None:
    delimiter = find_delimiter(text)
    if delimiter is None:
        return None
    if is_text:
        # Prose is full of commas, so it takes a header or a column of ids to make it a table.
        starts = [line.split(delimiter) for line in first_lines(text)]
        named = any(
            len(cells) > 1
            and sum(simplified(cell) in _KNOWN for cell in cells if len(cell) < 20) > 1
            and any(map(simplified, cells))
            for cells in starts[:3]
        )
        is_saved_table = file.extension in (".csv", ".tsv") or delimiter == "\t"
        keyed = sum(bool(re.fullmatch(r'"?\S*\d\S*', cells[0])) for cells in starts if cells[1:])
        has_id = any(simplified(cells[0]) in IDS[:-1] for cells in starts[:3] if cells[1:])
        if not is_saved_table or not (named or has_id or keyed > 0.8 * len(starts)):
            return None
    sheet = to_sheet(delimited_rows(text, delimiter, limits), _KNOWN, limits)
    first = sheet.columns[0]
    if sheet.header or len(sheet.columns) == 1 or _are_ids(first, ids):
        return sheet
    return sheet if 2 * len(set(first)) > len(first) > 2 else None


def _one_column(file: File, text: str, is_text: bool, limits: Limits) -> list[str]:
    lines = split_lines(text, limits)
    if is_text and file.extension not in (".csv", ".tsv"):
        return lines
    for delimiter in ",;\t":
        if is_quoted(text, delimiter):
            rows = list(
                csv.reader(text.replace("\r\n", "\n").splitlines(True), delimiter=delimiter)
            )
            if max(map(len, rows)) == 1 and len(text.splitlines()) == len(lines):
                lines = ["".join(row) for row in rows]
                break
    for at, line in enumerate(lines[:4]):
        if line and simplified(line[:40]) in _KNOWN - {""} and lines.count(line) == 1:
            if simplified(line) in IDS and not is_text:
                raise InputError("Its only column is that of the ids. Add the one with the values.")
            return lines[at + 1 :]
    return lines


def _refuse_possible_header(file: File, labels: list[str]) -> None:
    """An unfamiliar heading, in the gold and the output alike, would count as a right answer."""
    counts = Counter(labels)
    if len(labels) < 20 or counts.pop(labels[0]) > 1 or min(counts.values()) < 2:
        return
    are_numbers = all(map(NUMBER.fullmatch, counts)) and not NUMBER.fullmatch(labels[0])
    if are_numbers or file.extension in (".csv", ".tsv", ".xlsx"):
        raise InputError(
            "Its first label occurs nowhere else, and may be a heading. Start the file with the"
            " heading label."
        )


def _from_sheet(sheet: Sheet, role: Role, kind: str, is_text: bool) -> Content:
    header = sheet.header or [f"column {at + 1}" for at in range(len(sheet.columns))]
    id_at = sheet.find(IDS) if len(header) > 1 else None
    rest = [at for at, name in enumerate(header) if at != id_at and simplified(name)]
    if id_at is None and len(rest) > 1 and simplified(header[0]) not in _KNOWN | set(SUBSETS):
        # With no name to go by, the first column is the id if it looks like one.
        first = sheet.columns[0]
        if 2 * len(set(first)) > len(first) and not any(" " in value for value in first):
            id_at = rest.pop(0)
    content = Content("table", numbered=id_at is not None and not simplified(header[id_at]))
    if role == "source":
        shown = [at for at in rest if simplified(header[at]) not in (*_GOLD, *_EITHER, "score")]
        content.columns = {header[at]: sheet.columns[at] for at in rest}
        texts = [sheet.columns[at] for at in shown]
        lines = ["\t".join(cells) for cells in zip(*texts, strict=True)]
        lines = lines or [""] * len(sheet.lines)
        # Any column that is left out may be the gold, unless it is pandas's index.
        if set(range(len(header))) - {*shown, id_at, None if simplified(header[0]) else 0}:
            content.parts.append(Part("reference", lines=[""] * len(lines)))
    else:
        for name in (*SUBSETS, *DOCUMENTS):
            if (at := sheet.find([name])) is not None and at in rest and len(rest) > 1:
                content.columns["document" if name in DOCUMENTS else name] = sheet.columns[at]
                rest.remove(at)
        lines = sheet.columns[_value_column(sheet, rest, role, kind, is_text)]
    part = Part(role, lines=lines)
    if id_at is not None:
        numbered = zip(sheet.lines, sheet.columns[id_at], strict=True)
        refuse(
            (f"line {line} has no id" for line, key in numbered if not key), "Give each row one."
        )
        part.keys = [("", whole_number(key)) for key in sheet.columns[id_at]]
    content.parts.insert(0, part)
    return content


def _value_column(sheet: Sheet, candidates: list[int], role: Role, kind: str, is_text: bool) -> int:
    names: tuple[str, ...]
    if role == "reference":
        names = (*_GOLD, *_EITHER, "score")
    elif kind == "detection":
        names = (*_SCORES, *_PREDICTIONS)
    else:
        names = (*_PREDICTIONS, *_EITHER, *(("score",) if kind == "regression" else ()))
    found = sheet.find((*names, *(("text", "sentence") if is_text else ())))
    if found in candidates:
        return found
    if len(candidates) == 1:
        return candidates[0]
    listed = f" ({', '.join(map(quoted, sheet.header[:10]))})" if sheet.header else ""
    raise InputError(
        f"It is not clear which of its columns{listed if role == 'output' else ''} to read."
        f" Give it a header that calls them id and {names[0]}."
    )
