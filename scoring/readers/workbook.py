"""The rows of an xlsx file. Only cells that hold something are kept, wherever they lie."""

import posixpath
from collections.abc import Callable
from xml.parsers import expat

from scoring.errors import InputError, quoted
from scoring.readers.files import File, damage_refused, open_zip, read_entry
from scoring.readers.limits import MEGABYTE, Budget, Limits
from scoring.readers.workbook_cells import MOST_COLUMNS, CellReader, DateStyles, Row, SheetReader
from scoring.readers.xml_parsing import new_parser, parse

__all__ = ["MOST_COLUMNS", "workbook_rows"]

# The tags of a part that have attributes: the parent's name, the tag's name, the attributes.
_Tags = list[tuple[str, str, dict[str, str]]]
# One shared text may fill any number of cells, and one far cell widens every row. So a table may
# take this many bytes, and some more for each cell that holds anything.
_TABLE_BYTES = 32 * MEGABYTE
_BYTES_A_VALUE = 300
_BYTES_A_CELL = 8


def workbook_rows(file: File, limits: Limits) -> list[Row]:
    """The numbered rows of the only visible sheet that holds anything, all equally wide."""
    budget = Budget.for_packed(file.data, limits)
    with damage_refused():
        archive = open_zip(file, limits, budget)

    def read(path: str) -> bytes:
        with damage_refused():
            return read_entry(archive, archive.getinfo(path), budget)

    try:
        sheets = _visible_sheets(read, limits)
    except InputError:
        raise
    except expat.ExpatError, LookupError, ValueError:
        raise InputError("The workbook is damaged. Save it again, as xlsx or CSV.") from None
    if len(sheets) > 1:
        names = ", ".join(map(quoted, list(sheets)[:10]))
        raise InputError(f"It has several sheets ({names}). Keep just one, or hide the others.")
    return _padded(*sheets.values()) if sheets else []


def _visible_sheets(read: Callable[[str], bytes], limits: Limits) -> dict[str, SheetReader]:
    """The visible sheets that hold anything, by their titles."""
    links = _named(_tags(read("xl/_rels/workbook.xml.rels")), "Relationship")
    paths = {each["Id"]: _path(each["Target"]) for each in links}
    by_kind = {posixpath.basename(each["Type"]): paths[each["Id"]] for each in links}
    book = _tags(read("xl/workbook.xml"))
    titles = {
        paths[sheet["id"]]: sheet["name"]
        for sheet in _named(book, "sheet")
        if sheet.get("state", "visible") == "visible" and sheet.get("id")
    }
    shared = CellReader()
    if "sharedStrings" in by_kind:
        shared.read(read(by_kind["sharedStrings"]))
    styles = _tags(read(by_kind["styles"])) if "styles" in by_kind else []
    dates = DateStyles(
        styles=[each.get("numFmtId", "0") for each in _named(styles, "xf", "cellXfs")],
        formats={
            each["numFmtId"]: each["formatCode"] for each in _named(styles, "numFmt", "numFmts")
        },
        is_from_1904=_is_set(book, "workbookPr", "date1904"),
    )
    is_calculated = not _is_set(book, "calcPr", "fullCalcOnLoad")
    sheets = {}
    for path, title in titles.items():
        sheet = SheetReader(shared.texts, dates, is_calculated, limits)
        sheet.read(read(path))
        if sheet.rows:
            sheets[title] = sheet
    return sheets


def _path(target: str) -> str:
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _tags(data: bytes) -> _Tags:
    """The tags that have attributes, all named without the prefixes of their namespaces."""
    tags: _Tags = []
    parents = [""]

    def start(tag: str, attributes: dict[str, str]) -> None:
        parents.append(tag.rpartition(":")[2])
        if attributes:
            bare = {name.rpartition(":")[2]: value for name, value in attributes.items()}
            tags.append((parents[-2], parents[-1], bare))

    parser = new_parser()
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: parents.pop()
    parse(parser, data)
    return tags


def _named(tags: _Tags, name: str, parent: str = "") -> list[dict[str, str]]:
    return [each for above, tag, each in tags if tag == name and parent in ("", above)]


def _is_set(tags: _Tags, name: str, attribute: str) -> bool:
    return any(each.get(attribute) in ("1", "true") for each in _named(tags, name))


def _padded(sheet: SheetReader) -> list[Row]:
    width = max(len(cells) for _, cells in sheet.rows)
    size = sheet.characters + _BYTES_A_CELL * width * len(sheet.rows)
    if size > _TABLE_BYTES + _BYTES_A_VALUE * sheet.values:
        raise InputError(
            "Its table is past the limit for a workbook with so few values: a long text is"
            " repeated, or a cell lies far to the right. Save it as CSV."
        )
    for _, cells in sheet.rows:
        cells += [""] * (width - len(cells))
    return sheet.rows
