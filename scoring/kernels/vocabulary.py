"""Fingerprints to small ids, so that later loops can index arrays by word."""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import kernel, unsigned
from scoring.kernels.hashing import find_slot, table_size

# Zero marks an empty slot, so no key may be zero.
NON_ZERO = unsigned(1)


@kernel
def number(fingerprints: Array) -> tuple[Array, Array, Array]:
    """Ids from 1 in order of first occurrence, and the table of keys and ids for `look_up`."""
    ids = np.empty(len(fingerprints), np.uint32)
    size = table_size(min(len(fingerprints), 50_000) // 4)
    keys, values = np.zeros(size, np.uint64), np.zeros(size, np.uint32)
    count = done = 0
    while True:
        # At most this many new words fit before the table is half full.
        stop = min(len(fingerprints), done + size // 2 - count)
        for index in range(unsigned(done), unsigned(stop)):
            key = fingerprints[index] | NON_ZERO
            slot = find_slot(keys, size, key)
            keys[slot] = key
            known = np.int64(values[slot])
            is_new = np.int64(known == 0)
            count += is_new  # type: ignore[assignment]
            values[slot] = ids[index] = known + is_new * count
        done = stop
        if done == len(fingerprints):
            return ids, keys, values
        if 3 * count > size:
            size *= 4
            old_keys, old_values = keys, values
            keys, values = np.zeros(size, np.uint64), np.zeros(size, np.uint32)
            for old in np.flatnonzero(old_values):
                slot = find_slot(keys, size, old_keys[old])
                keys[slot], values[slot] = old_keys[old], old_values[old]


@kernel
def look_up(fingerprints: Array, keys: Array, values: Array) -> Array:
    """The id of each word, or 0 for one that the table lacks."""
    ids = np.empty(len(fingerprints), np.uint32)
    for index in range(len(fingerprints)):
        ids[index] = values[find_slot(keys, len(keys), fingerprints[index] | NON_ZERO)]
    return ids
