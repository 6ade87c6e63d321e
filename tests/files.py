"""Files for tests, as people save them."""

import csv
import gzip
import io
import zipfile

import openpyxl

from scoring.readers.files import File


def on_disk(path):
    return File(path.name, path.read_bytes())


def text_file(name, lines):
    return File(name, "".join(f"{line}\n" for line in lines).encode())


def zip_file(name, *files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return File(name, buffer.getvalue())


def table_file(name, rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return File(name, text.getvalue().encode())


def workbook(name, rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(list(row))
    book.save(buffer)
    return File(name, buffer.getvalue())


def _encoded(encoding, mark=""):
    return lambda file: file._replace(data=(mark + file.data.decode()).encode(encoding))


def _zipped_on_a_mac(file):
    clutter = File(f"__MACOSX/._{file.name}", b"\0\5"), File("run/.DS_Store", b"\0")
    return zip_file("run.zip", file._replace(name=f"run/{file.name}"), *clutter)


# Each keeps the meaning of any text file.
SAVED_AS = {
    "clean": lambda file: file,
    "windows": lambda file: file._replace(data=file.data.replace(b"\n", b"\r\n")),
    "utf-8 mark": _encoded("utf-8-sig"),
    "utf-16 little": _encoded("utf-16-le", "\ufeff"),
    "utf-16 big": _encoded("utf-16-be", "\ufeff"),
    "no last newline": lambda file: file._replace(data=file.data.rstrip(b"\n")),
    "blank lines at the end": lambda file: file._replace(data=file.data + b"\n\n"),
    "gzip": lambda file: File(f"{file.name}.gz", gzip.compress(file.data)),
    "zip": _zipped_on_a_mac,
}


def _decimal_commas(rows):
    return [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row]
        for row in rows
    ]


# Each keeps the meaning of a header and its rows.
TABLE_AS = {
    "tabs": lambda rows: table_file("t.tsv", rows, "\t"),
    "semicolons and decimal commas": lambda rows: table_file("t.csv", _decimal_commas(rows), ";"),
    "all quoted": lambda rows: table_file("t.csv", rows, quoting=csv.QUOTE_ALL),
    "title": lambda rows: table_file("t.csv", [["Run of 3 May"], [], *rows]),
    "empty rows": lambda rows: table_file("t.csv", [*rows[:3], [""] * len(rows[0]), *rows[3:], []]),
    "capitals": lambda rows: table_file("t.csv", [[name.upper() for name in rows[0]], *rows[1:]]),
    "other order": lambda rows: table_file("t.csv", [row[::-1] for row in [rows[0], *rows[:0:-1]]]),
    "pandas index": lambda rows: table_file(
        "t.csv", [["" if at < 0 else at, *row] for at, row in enumerate(rows, -1)]
    ),
    "xlsx": lambda rows: workbook("t.xlsx", rows),
    "xlsx with a title": lambda rows: workbook("t.xlsx", [["Run of 3 May"], [], *rows]),
    **{
        name: lambda rows, save=save: save(table_file("t.csv", rows))
        for name, save in SAVED_AS.items()
    },
}
