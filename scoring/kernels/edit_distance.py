"""Edit distance and common subsequences of each output segment with each of its references."""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel, unsigned

ONE = unsigned(1)
ALL_BITS = unsigned(2**64 - 1)
TOP_BIT = unsigned(63)


@inlined
def _count_bits(bits: Word) -> Word:
    count = 0
    while bits:
        bits &= bits - ONE
        count += 1
    return count


@inlined
def _levenshtein_strip(output: Array, where: Array, carries: Array, mask: Word) -> Word:
    """How much 64 more reference items add to the distance (Myers 1999, with blocks)."""
    up, down = ALL_BITS, unsigned(0)
    for index in range(len(output)):
        carried = unsigned(carries[index])
        rises_in, falls_in = (carried & ONE) ^ ONE, carried >> ONE
        equal = where[output[index]]
        vertical = equal | down
        equal |= falls_in
        horizontal = (((equal & up) + up) ^ up) | equal
        rises, falls = down | ~(horizontal | up), up & horizontal
        carries[index] = (rises >> TOP_BIT ^ ONE) | (falls >> TOP_BIT << ONE)
        rises, falls = rises << ONE | rises_in, falls << ONE | falls_in
        up, down = falls | ~(vertical | rises), rises & vertical
    return _count_bits(up & mask) - _count_bits(down & mask)


@inlined
def _subsequence_strip(output: Array, where: Array, carries: Array, mask: Word) -> Word:
    """How much 64 more reference items add to the longest common subsequence (Hyyrö 2004)."""
    unmatched = ALL_BITS
    for index in range(len(output)):
        matched = unmatched & where[output[index]]
        partial = unmatched + matched
        total = partial + unsigned(carries[index])
        carries[index] = (partial < unmatched) | (total < partial)
        unmatched = total | (unmatched - matched)
    return _count_bits(~unmatched & mask)


@kernel
def compare(
    output: Array,
    output_offsets: Array,
    references: Array,
    reference_offsets: Array,
    subsequence: bool,
) -> Array:
    """Levenshtein distances, or longest common subsequences' lengths: segments × references."""
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    result = np.zeros((segments, sides), np.int64)
    largest = np.uint32(0)
    for items in (output, references):
        for index in range(len(items)):
            largest = max(largest, items[index])
    where = np.zeros(largest + 1, np.uint64)
    carries = np.empty(len(output), np.uint8)
    for segment in range(segments):
        words = output[output_offsets[segment] : output_offsets[segment + 1]]
        for side in range(sides):
            row = segment * sides + side
            total = 0 if subsequence else len(words)
            carries[: len(words)] = 0
            for start in range(reference_offsets[row], reference_offsets[row + 1], 64):
                width = min(64, reference_offsets[row + 1] - start)
                for bit in range(unsigned(width)):
                    where[references[unsigned(start) + bit]] |= ONE << bit
                mask = ALL_BITS >> unsigned(64 - width)
                if subsequence:
                    total += _subsequence_strip(words, where, carries, mask)
                else:
                    total += _levenshtein_strip(words, where, carries, mask)
                for bit in range(unsigned(width)):
                    where[references[unsigned(start) + bit]] = 0
            result[segment, side] = total
    return result


@kernel
def weighted_subsequences(
    output: Array, output_offsets: Array, references: Array, reference_offsets: Array, weight: float
) -> Array:
    """Lin's (2004) weighted common subsequence, in which k words in a row are worth k ** weight."""
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    result = np.zeros((segments, sides))
    longest = np.diff(reference_offsets).max()
    gains = np.diff(np.arange(longest + 2) ** weight)
    scores, runs = np.empty(longest), np.empty(longest, np.uint32)
    for row in range(segments * sides):
        segment = row // sides
        reference = references[reference_offsets[row] : reference_offsets[row + 1]]
        scores[: len(reference)] = runs[: len(reference)] = 0
        left, settled = 0.0, True
        for word in output[output_offsets[segment] : output_offsets[segment + 1]]:
            # A second unknown word in a row would leave the table as it is.
            if settled and word == 0:
                continue
            settled = word == 0
            left = diagonal = 0.0
            diagonal_run = np.uint32(0)
            for column in range(len(reference)):
                above, above_run = scores[column], runs[column]
                if reference[column] == word:
                    left = diagonal + gains[diagonal_run]
                    runs[column] = diagonal_run + 1
                else:
                    left = max(left, above)
                    runs[column] = 0
                scores[column] = left
                diagonal, diagonal_run = above, above_run
        result[segment, row % sides] = left
    return result
