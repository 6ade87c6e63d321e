"""The rows of an xlsx file."""

import warnings
from collections.abc import Iterator
from io import BytesIO

from scoring.errors import InputError, quoted
from scoring.readers.files import File, damage_refused, open_zip
from scoring.readers.limits import Limits

MOST_COLUMNS = 200


def workbook_rows(file: File, limits: Limits) -> list[tuple[int, list[str]]]:
    """The numbered rows of the only sheet that holds anything, all equally wide."""
    with damage_refused():
        open_zip(file, limits)
    try:
        # openpyxl warns of styles and extensions, which hold no data.
        with warnings.catch_warnings(action="ignore"):
            sheets = {title: rows for title, rows in _sheets(file, limits) if rows}
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged workbook.
        raise InputError("The workbook is damaged. Save it again, as xlsx or CSV.") from None
    if len(sheets) > 1:
        raise InputError(
            f"It has several sheets ({', '.join(map(quoted, sheets))}). Keep just one."
        )
    rows = next(iter(sheets.values()), [])
    width = max((len(cells) for _, cells in rows), default=0)
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _sheets(file: File, limits: Limits) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    import openpyxl

    for sheet in openpyxl.load_workbook(BytesIO(file.data), read_only=True, data_only=True):
        # The size that a sheet claims is often wrong.
        sheet.reset_dimensions()
        rows = []
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > limits.segments + 10 or len(values) > MOST_COLUMNS:
                raise InputError(
                    f"It has more than the limit of {limits.segments:,} rows"
                    f" or {MOST_COLUMNS} columns."
                )
            cells = list(map(_as_text, values))
            if any(cells):
                rows.append((number, cells))
        yield sheet.title, rows


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
