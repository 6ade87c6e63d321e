"""Arrays as they are stored in the database: NumPy's own format, never pickled."""

from io import BytesIO

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError

# Of every stored array. A change of layout raises it, and comes with a data migration.
FORMAT = 1
Blob = bytes | memoryview


def require_format(version: int) -> None:
    if version != FORMAT:
        raise InputError(f"These results are in format {version}. Upgrade mtboard to read them.")


def pack(**arrays: Array) -> bytes:
    file = BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack(blob: Blob) -> dict[str, Array]:
    return dict(np.load(BytesIO(blob), allow_pickle=False))


def pack_counts(statistics: Array) -> bytes:
    """Most statistics are small whole numbers, which fit in a fraction of the space."""
    if statistics.size and statistics.min() >= 0 and statistics.max() < 2**16:
        small = statistics.astype("<u2")
        statistics = small if np.array_equal(small, statistics) else statistics
    return pack(rows=statistics)


def unpack_counts(blob: Blob) -> Array:
    return unpack(blob)["rows"].astype(float)


def pack_floats(values: Array) -> bytes:
    """Bare little-endian doubles, for the rows that are read by the thousand."""
    return values.astype("<f8").tobytes()


def unpack_floats(blob: Blob) -> Array:
    return np.frombuffer(blob, "<f8")
