"""Arrays as they are stored in the database: NumPy's own format, never pickled."""

import zlib
from io import BytesIO

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.metrics.tallies import cut_rows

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
    """Pack a metric's statistics. Most are small whole numbers, which take little space."""
    if statistics.dtype == object:
        rows = statistics.tolist()
        data = np.frombuffer(zlib.compress(b"".join(rows), 1), np.uint8)
        return pack(tallies=data, lengths=np.array(list(map(len, rows)), "<u4"))
    if statistics.size and statistics.min() >= 0 and statistics.max() < 2**16:
        small = statistics.astype("<u2")
        statistics = small if np.array_equal(small, statistics) else statistics
    return pack(rows=statistics)


def unpack_counts(blob: Blob) -> Array:
    arrays = unpack(blob)
    if "tallies" in arrays:
        offsets = np.concatenate([[0], arrays["lengths"].cumsum(dtype=np.int64)])
        return cut_rows(zlib.decompress(arrays["tallies"].tobytes()), offsets)
    return arrays["rows"].astype(float)


def pack_floats(values: Array) -> bytes:
    """Pack bare little-endian doubles, for the rows that are read by the thousand."""
    return values.astype("<f8").tobytes()


def unpack_floats(blob: Blob) -> Array:
    return np.frombuffer(blob, "<f8")


def pack_ids(ids: Array) -> bytes:
    return ids.astype("<i8").tobytes()


def unpack_ids(blob: Blob) -> Array:
    return np.frombuffer(blob, "<i8")
