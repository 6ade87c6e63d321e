"""Open addressing over an array of non-zero 64-bit keys."""

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, unsigned

GOLDEN_RATIO = unsigned(0x9E3779B97F4A7C15)


@inlined
def table_size(entries: Word) -> Word:
    """The slots for so many entries: a power of two, roomy enough that collisions are rare."""
    size = 16
    while size < 4 * entries:
        size *= 2
    return size


@inlined
def pair_key(first: Word, second: Word) -> Word:
    return (unsigned(first) + unsigned(1)) << unsigned(32) | unsigned(second)


@inlined
def find_slot(table: Array, size: Word, key: Word) -> Word:
    """The slot among the first `size` that holds the key, or the empty one where it belongs."""
    mask = unsigned(size - 1)
    slot = (key * GOLDEN_RATIO) >> unsigned(32) & mask
    # One test for both cases: which of the two holds is unpredictable.
    while min(table[slot], table[slot] ^ key) != 0:
        slot = (slot + unsigned(1)) & mask
    return slot
