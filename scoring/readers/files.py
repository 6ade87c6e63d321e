"""Files, and the archives that they come in. Nothing is unpacked to disk."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple

from scoring.errors import InputError, about, quoted
from scoring.readers.limits import DEFAULT_LIMITS, MEGABYTE, Budget, Limits

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_ENTRY = b"PK\x01\x02"
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh91AY")
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
# A gzip that holds more is unpacked twice, so that one past the limit takes no memory.
_KEPT_UNMEASURED = 10 * MEGABYTE


class File(NamedTuple):
    name: str
    data: bytes

    @property
    def extension(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        if not self.data.startswith(_ZIP) or b"xl/workbook.xml" not in self.data:
            return False
        # A zip that stores a workbook uncompressed holds that name too, but ends twice.
        return self.data.count(_ZIP[1]) == 1


def plain_stem(name: str) -> str:
    """The name without folders and extension: `runs/GPT-4.txt.gz` gives `GPT-4`."""
    return PurePosixPath(name.replace("\\", "/").removesuffix(".gz")).stem


def unpack(file: File, limits: Limits = DEFAULT_LIMITS, budget: Budget | None = None) -> list[File]:
    """The files in an archive, or else the file itself."""
    budget = budget or Budget.for_packed(file.data, limits)
    with about(file.name):
        if file.data.startswith(_OTHER_ARCHIVES) or _is_tar(file):
            raise InputError("This kind of archive is not read. Use zip or gzip.")
        if not _is_archive(file):
            return [file]
        with damage_refused():
            is_gzip = file.data.startswith(_GZIP)
            members = [_gunzip(file, budget)] if is_gzip else _unzip(file, limits, budget)
        for member in members:
            if _is_archive(member) or _is_tar(member):
                raise InputError(
                    f"It holds another archive, {quoted(member.name)}. The limit is one level:"
                    " put the files themselves in one zip."
                )
            weigh_contents(member, limits, budget)
        if not members:
            raise InputError("The archive holds no file.")
        return members


def weigh_contents(file: File, limits: Limits, budget: Budget) -> None:
    """Charge what an archive or a workbook holds to a budget. Other files hold nothing."""
    if file.is_workbook:
        with damage_refused():
            archive = open_zip(file, limits, budget)
            for entry in archive.infolist():
                read_entry(archive, entry, budget)
    elif _is_archive(file):
        unpack(file, limits, budget)


def single(file: File, limits: Limits = DEFAULT_LIMITS) -> File:
    members = unpack(file, limits)
    if len(members) > 1:
        names = ", ".join(quoted(member.name) for member in members[:10])
        raise InputError(f"{file.name}: It holds {len(members)} files ({names}). Send just one.")
    return members[0]


def member_of(file: File, name: str, limits: Limits = DEFAULT_LIMITS) -> File:
    """The file of that name in an archive or, with no name, the file itself."""
    if not name:
        return file
    members = [each for each in unpack(file, limits) if each.name == name]
    if not members:
        raise InputError(f"{file.name}: It holds no file called {quoted(name)}.")
    return members[0]


def _is_archive(file: File) -> bool:
    return file.data.startswith((_GZIP, *_ZIP)) and not file.is_workbook


def _is_tar(file: File) -> bool:
    return file.data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.data[:257]


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError, EOFError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile:
        raise InputError("The file is damaged or incomplete. Make it again.") from None


def _gunzip(file: File, budget: Budget) -> File:
    # Measured as it comes, since gzip's own record of the size can lie.
    chunks = []
    with gzip.open(BytesIO(file.data)) as stream:
        while chunk := stream.read(MEGABYTE):
            budget.spend(chunk)
            if stream.tell() <= _KEPT_UNMEASURED:
                chunks.append(chunk)
        is_kept = stream.tell() <= _KEPT_UNMEASURED
    data = b"".join(chunks) if is_kept else gzip.decompress(file.data)
    return File(file.name.removesuffix(".gz"), data)


def open_zip(file: File, limits: Limits, budget: Budget) -> zipfile.ZipFile:
    """Open a zip, unless its entries are too many, too large or unreadable."""
    # Counted in the bytes, because listing a million entries would itself take long.
    if file.data.count(_ZIP_ENTRY) > limits.archive_files:
        raise InputError(f"It holds more than the limit of {limits.archive_files:,} files.")
    archive = zipfile.ZipFile(BytesIO(file.data))
    budget.require_room(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        if entry.flag_bits & 1:
            raise InputError("It is protected by a password. Save it without one.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("It uses an unusual compression. Make an ordinary (deflate) zip.")
    return archive


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, budget: Budget) -> bytes:
    with archive.open(entry) as stream:
        # With a size, no more is unpacked than the entry declares.
        data = stream.read(entry.file_size + 1)
    budget.spend(data)
    return data


def _unzip(file: File, limits: Limits, budget: Budget) -> list[File]:
    archive = open_zip(file, limits, budget)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InputError("It is an office document. Save it as UTF-8 text, CSV or xlsx.")
    members = []
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        parts = PurePosixPath(name.lower()).parts
        hidden = any(part.startswith(".") or part in _CLUTTER for part in parts)
        if not hidden and not name.endswith("/"):
            members.append(File(name, read_entry(archive, entry, budget)))
    return members
