"""The cells of a workbook's sheet, as text."""

import datetime
from functools import cache
from string import ascii_uppercase, digits

from scoring.errors import InputError, quoted
from scoring.readers.limits import Limits
from scoring.readers.xml_parsing import new_parser, parse

MOST_COLUMNS = 200
Row = tuple[int, list[str]]
_LETTERS = [first + last for first in ("", *ascii_uppercase) for last in ascii_uppercase]
_COLUMNS = {letters: at for at, letters in enumerate(_LETTERS[:MOST_COLUMNS])}
# Excel's own limits. They bound the work of telling whether a format shows a date.
_LONGEST_FORMAT = 255
_MOST_FORMATS = 1000


class DateStyles:
    """The styles that show a number as a date, which is all that tells the two apart."""

    def __init__(self, styles: list[str], formats: dict[str, str], is_from_1904: bool) -> None:
        if len(formats) > _MOST_FORMATS:
            raise InputError(f"It has more than the limit of {_MOST_FORMATS:,} number formats.")
        self.formats, self.is_from_1904 = formats, is_from_1904
        # The format of each style, but for the General one, which nearly all have.
        self.styles = {str(at): each for at, each in enumerate(styles) if each != "0"}
        self._shows = cache(self._what_it_shows)

    def _what_it_shows(self, format_id: str) -> str:
        import openpyxl

        numbers = openpyxl.styles.numbers
        code = self.formats.get(format_id) or numbers.BUILTIN_FORMATS.get(int(format_id), "")
        if numbers.is_timedelta_format(code[:_LONGEST_FORMAT]):
            return "duration"
        return "date" if numbers.is_date_format(code[:_LONGEST_FORMAT]) else ""

    def text(self, number: str, style: str) -> str:
        """The number as the date or time that its style shows; empty for other styles."""
        if style not in self.styles or not (shown := self._shows(self.styles[style])):
            return ""
        import openpyxl

        calendar = openpyxl.utils.datetime
        epoch = calendar.MAC_EPOCH if self.is_from_1904 else calendar.WINDOWS_EPOCH
        try:
            return _moment_text(calendar.from_excel(float(number), epoch, shown == "duration"))
        except OverflowError, ValueError:
            return ""


def _moment_text(moment: object) -> str:
    is_day = isinstance(moment, datetime.datetime) and moment.time() == datetime.time()
    return str(moment)[:10] if is_day else str(moment)


class CellReader:
    """Collects the text of each shared string, without the readings that Japanese ones carry."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.pieces: list[str] = []
        self.is_phonetic = False
        self.parser = new_parser()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end

    def read(self, data: bytes) -> None:
        parse(self.parser, data)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "t" or tag == "v":
            if not self.is_phonetic:
                self.parser.CharacterDataHandler = self.pieces.append
        elif tag == "rPh":
            self.is_phonetic = True
        else:
            self.opened(tag, attributes)

    def end(self, tag: str) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "t" or tag == "v":
            self.parser.CharacterDataHandler = None
        elif tag == "rPh":
            self.is_phonetic = False
        elif tag == "c" or tag == "si":
            self.add(_unescaped("".join(self.pieces)))
            self.pieces.clear()

    def opened(self, tag: str, attributes: dict[str, str]) -> None:
        """Handle the start of any other tag."""

    def add(self, text: str) -> None:
        self.texts.append(text)


def _unescaped(text: str) -> str:
    """Undo Excel's escapes: _x000D_ for a carriage return, and _x005F_ for an underscore."""
    if "_x00" not in text:
        return text
    return text.replace("_x005F_", "\0").replace("_x000D_", "\r").replace("\0", "_")


class SheetReader(CellReader):
    """Collects the rows that hold anything, each up to its last value."""

    def __init__(
        self, shared: list[str], dates: DateStyles, is_calculated: bool, limits: Limits
    ) -> None:
        super().__init__()
        self.shared, self.dates, self.limits = shared, dates, limits
        self.is_calculated = is_calculated
        self.rows: list[Row] = []
        self.row = self.column = self.values = self.characters = 0
        self.cell: dict[str, str] = {}
        self.is_formula = False

    def opened(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self.cell, self.is_formula = attributes, False
            self.column += 1
            if "r" in attributes:
                self.column = _COLUMNS.get(attributes["r"].rstrip(digits).upper(), MOST_COLUMNS)
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), -1
        elif tag == "f":
            self.is_formula = True

    def add(self, text: str) -> None:
        kind = self.cell.get("t", "n")
        if self.is_formula:
            self.require_result(text, kind)
        if text and (text := self.shown(text, kind)):
            self.keep(text)

    def require_result(self, text: str, kind: str) -> None:
        # Libraries calculate nothing. They store no result, or 0 and a request to calculate.
        if (not text and kind != "str") or (text == "0" and not self.is_calculated):
            raise InputError(
                f"{self.place()} holds a formula with no stored result. Open the workbook in a"
                " spreadsheet program and save it, or write values rather than formulas."
            )

    def place(self) -> str:
        return f"cell {quoted(self.cell['r'])}" if "r" in self.cell else f"row {self.row}"

    def shown(self, text: str, kind: str) -> str:
        if kind == "s":
            return self.shared[int(text)]
        if kind == "n":
            style = self.cell.get("s", "0")
            return self.dates.text(text, style) or _number_text(text)
        if kind == "b":
            return "FALSE" if text.strip() in ("0", "false") else "TRUE"
        return text.replace("T", " ").removesuffix(" 00:00:00") if kind == "d" else text

    def keep(self, text: str) -> None:
        if self.row < (self.rows[-1][0] if self.rows else 0):
            raise ValueError("The rows are out of order.")
        if not self.rows or self.rows[-1][0] != self.row:
            self.rows.append((self.row, []))
        # With some rows to spare, for a title and a header.
        if self.column >= MOST_COLUMNS or len(self.rows) > self.limits.segments + 10:
            raise InputError(
                f"{self.place()} is past the limit of {self.limits.segments:,} rows"
                f" or {MOST_COLUMNS} columns."
            )
        cells = self.rows[-1][1]
        if self.column < len(cells):
            raise ValueError("The cells of a row are out of order.")
        cells += [""] * (self.column - len(cells))
        cells.append(text)
        self.values += 1
        self.characters += len(text)


def _number_text(stored: str) -> str:
    """A stored number as text.

    Whole numbers keep every digit. One that was rounded to 1.2e+18 is given none back.
    """
    if stored.removeprefix("-").isdecimal():
        return stored
    return repr(float(stored)).removesuffix(".0")
