"""Several files as one zip, where one file is expected."""

import zipfile
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path

from scoring.errors import InputError
from scoring.readers.files import File


def read_bundle(paths: Sequence[str], read: Callable[[str], File]) -> File:
    """Read local files as one. A folder stands for the files in it."""
    files: list[File] = []
    for path in paths:
        folder = Path(path).expanduser()
        in_folder = [str(each) for each in folder.glob("[!.]*") if each.is_file()]
        if folder.is_dir() and not in_folder:
            raise InputError(f"The folder {path} holds no file.")
        files += map(read, in_folder or [path])
    return bundled(files)


def bundled(files: Sequence[File]) -> File:
    """One file as it is, or a zip of several, whose bytes do not depend on their order."""
    if len(files) == 1:
        return files[0]
    ordered = sorted((Path(file.name).name, file.data) for file in files)
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for at, (name, data) in enumerate(ordered):
            # In numbered folders, since two files may have one name.
            archive.writestr(zipfile.ZipInfo(f"{at + 1}/{name}"), data)
    return File(f"{ordered[0][0]} and {len(files) - 1} more.zip", buffer.getvalue())
