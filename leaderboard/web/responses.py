"""Files in and out of HTTP, for pages, the API and the admin alike."""

import zipfile
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from scoring.readers.files import File
from scoring.reports.table import Table
from scoring.reports.writers import WRITERS, as_json

# For each file extension: the writer's name, and the content type.
FORMATS = {
    "csv": ("csv", "text/csv"),
    "json": ("json", "application/json"),
    "tex": ("latex", "application/x-tex"),
}


def uploaded(file: UploadedFile[Any]) -> File:
    """Read an upload, up to one byte past the limit, which is enough to refuse it."""
    file.seek(0)
    return File(file.name or "upload", file.read(settings.LIMITS.file_bytes + 1))


def attachment(file: File, content_type: str = "application/octet-stream") -> HttpResponse:
    name = "".join(filter(str.isprintable, file.name))
    disposition = content_disposition_header(as_attachment=True, filename=name) or "attachment"
    return HttpResponse(file.data, content_type, headers={"Content-Disposition": disposition})


def table_file(table: Table, stem: str, extension: str) -> File:
    if extension not in FORMATS:
        raise Http404("A table comes as csv, json or tex.")
    writer, _ = FORMATS[extension]
    return File(f"{stem}.{extension}", WRITERS[writer](table).encode())


def table_response(table: Table, stem: str, extension: str) -> HttpResponse:
    file = table_file(table, stem, extension)
    _, content_type = FORMATS[extension]
    return attachment(file, f"{content_type}; charset=utf-8")


def svg_response(svg: bytes) -> HttpResponse:
    # The chart's styles are inline; nothing else in it may run or load.
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return HttpResponse(svg, "image/svg+xml", headers={"Content-Security-Policy": policy})


def zipped(files: Iterable[File]) -> bytes:
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return buffer.getvalue()


def json_response(document: object) -> HttpResponse:
    """Answer with JSON, skipping Ninja's schema check, which is slow on thousands of scores."""
    return HttpResponse(as_json(document), "application/json")
