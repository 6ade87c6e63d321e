"""TER's search for shifts (Snover et al. 2006), with sacrebleu's beam, limits and tie-breaking.

The beam depends on the lengths alone, so the distance is a shortest path through a fixed band. With
the costs from the start and to the end both kept, trying a shift redoes only the rows it changes.
"""

import math

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel, unsigned

BEAM = 25
LONGEST_SHIFT = 10
FARTHEST_SHIFT = 50
MOST_CANDIDATES = 1000
FAR = 2**29
# Row i of the band holds columns LOW to HIGH - 1; column j is stored at BASE + j.
LOW, HIGH, BASE = range(3)


@kernel
def _lay_out_band(rows: int, columns: int) -> tuple[Array, int]:
    """The band's rows, and its size in cells.

    Each row is padded with unreachable cells as far as its neighbours read.
    """
    slope = columns / rows
    beam = math.ceil(slope / 2 + BEAM) if slope / 2 > BEAM else BEAM
    band = np.empty((rows + 1, 3), np.int64)
    for row in range(rows + 1):
        diagonal = math.floor(row * slope)
        band[row, LOW] = max(0, diagonal - beam)
        band[row, HIGH] = min(columns + 1, diagonal + beam)
    band[rows, HIGH] = columns + 1
    band[0, HIGH] = band[1, HIGH]
    size = 0
    for row in range(rows + 1):
        band[row, BASE] = size + 1 - band[max(row - 1, 0), LOW]
        size = band[row, BASE] + band[min(row + 1, rows), HIGH] + 1
    return band, size


@inlined
def _fill_row(
    above: Array, costs: Array, band: Array, row: Word, word: Word, padded: Array
) -> None:
    low = band[row, LOW]
    source, target = unsigned(band[row - 1, BASE] + low), unsigned(band[row, BASE] + low)
    left = np.int32(FAR)
    diagonal = above[source - unsigned(1)]
    for step in range(unsigned(band[row, HIGH] - low)):
        up = above[source + step]
        best = np.int32(min(diagonal + (padded[unsigned(low) + step] != word), up + 1))
        left = min(best, np.int32(left + 1))
        costs[target + step] = left
        diagonal = up


@inlined
def _fill_row_backward(costs: Array, band: Array, row: Word, word: Word, padded: Array) -> None:
    here, below = band[row, BASE], band[row + 1, BASE]
    right: Word = FAR
    for column in range(band[row, HIGH] - 1, band[row, LOW] - 1, -1):
        diagonal = costs[unsigned(below + column + 1)] + (padded[unsigned(column + 1)] != word)
        right = min(diagonal, costs[unsigned(below + column)] + 1, right + 1)
        costs[unsigned(here + column)] = right


@inlined
def _trace(
    words: Array,
    padded: Array,
    costs: Array,
    band: Array,
    partners: Array,
    wrong: Array,
    missed: Array,
) -> None:
    """Find each reference word's place in the output, and the words in error on both sides."""
    row, column = len(words), len(partners)
    while row > 0 or column > 0:
        cost = costs[band[row, BASE] + column]
        above = band[max(row - 1, 0), BASE] + column
        differs = row == 0 or words[row - 1] != padded[column]
        if row > 0 and column > 0 and cost == costs[above - 1] + differs:
            row, column = row - 1, column - 1
            partners[column], wrong[row], missed[column] = row, differs, differs
        elif row > 0 and cost == costs[above] + 1:
            row -= 1
            wrong[row] = True
        else:
            column -= 1
            partners[column], missed[column] = row - 1, True


@inlined
def _list_shifts(
    words: Array,
    reference: Array,
    partners: Array,
    wrong: Array,
    missed: Array,
    shifts: Array,
    allowed: Word,
) -> Word:
    """List the shifts (start, length, target) worth trying, stopping at `allowed` of them."""
    count = 0
    for start in range(len(words)):
        nearest = max(0, start - FARTHEST_SHIFT)
        for theirs in range(nearest, min(len(reference), start + FARTHEST_SHIFT + 1)):
            if reference[unsigned(theirs)] != words[start]:
                continue
            any_wrong = any_missed = False
            for last in range(min(LONGEST_SHIFT, len(words) - start, len(reference) - theirs)):
                if words[start + last] != reference[theirs + last]:
                    break
                any_wrong |= wrong[start + last]
                any_missed |= missed[theirs + last]
                if not (any_wrong and any_missed) or start <= partners[theirs] <= start + last:
                    continue
                previous = -1
                for before in range(theirs - 1, theirs + last + 1):
                    target = 0 if before < 0 else partners[before] + 1
                    if target != previous:
                        shifts[count, 0], shifts[count, 1] = start, last + 1
                        shifts[count, 2] = previous = target
                        count += 1
                        if count == allowed:
                            return count
    return count


@inlined
def _shift(words: Array, start: Word, length: Word, target: Word, moved: Array) -> Word:
    """Write the stretch that a shift changes into `moved`, and return its bounds."""
    if target < start:
        first, middle, stop = target, start, start + length
    else:
        first, middle = start, start + length
        stop = target if target > middle else min(len(words), target + length)
    for index in range(middle, stop):
        moved[first + index - middle] = words[index]
    for index in range(first, middle):
        moved[index + stop - middle] = words[index]
    return first, stop


@kernel
def _count_edits(output: Array, reference: Array, shifts: Array) -> int:
    rows, columns = len(output), len(reference)
    if rows == 0 or columns == 0:
        return rows + columns
    words, moved = output.copy(), output.copy()
    padded = np.zeros(columns + 2, np.uint32)
    padded[1:-1] = reference
    band, size = _lay_out_band(rows, columns)
    forward = np.full(size, FAR, np.int32)
    backward, trial = forward.copy(), forward.copy()
    for column in range(band[0, HIGH]):
        forward[band[0, BASE] + column] = column
    for column in range(band[rows, LOW], columns + 1):
        backward[band[rows, BASE] + column] = columns - column
    partners = np.empty(columns, np.int64)
    wrong, missed = np.empty(rows, np.bool_), np.empty(columns, np.bool_)

    made, allowed = 0, MOST_CANDIDATES
    changed_from, changed_to = 0, rows
    while True:
        for row in range(changed_from + 1, rows + 1):
            _fill_row(forward, forward, band, row, words[row - 1], padded)
        distance = forward[band[rows, BASE] + columns]
        _trace(words, padded, forward, band, partners, wrong, missed)
        count = _list_shifts(words, reference, partners, wrong, missed, shifts, allowed)
        allowed -= count
        # sacrebleu throws away the round in which it reaches its limit.
        if count == 0 or allowed == 0:
            return int(made + distance)
        for row in range(changed_to - 1, 0, -1):
            _fill_row_backward(backward, band, row, words[row], padded)

        # The lowest cost wins, then the longest, the earliest, and the earliest target.
        best = (np.int64(distance), -LONGEST_SHIFT - 1, 0, 0)
        for index in range(count):
            start, length, target = shifts[index, 0], shifts[index, 1], shifts[index, 2]
            first, stop = _shift(words, start, length, target, moved)
            _fill_row(forward, trial, band, first + 1, moved[first], padded)
            for row in range(first + 2, stop + 1):
                _fill_row(trial, trial, band, row, moved[row - 1], padded)
            cost = FAR
            base = band[stop, BASE]
            for cell in range(unsigned(base + band[stop, LOW]), unsigned(base + band[stop, HIGH])):
                cost = min(cost, trial[cell] + backward[cell])
            candidate = (np.int64(cost), -length, start, target)
            if candidate < best:
                best = candidate
        if best[0] == distance:
            return int(made + distance)
        changed_from, changed_to = _shift(words, best[2], -best[1], best[3], moved)
        for index in range(changed_from, changed_to):
            words[index] = moved[index]
        made += 1


@kernel
def edits(
    output: Array, output_offsets: Array, references: Array, reference_offsets: Array
) -> Array:
    """Shifts, insertions, deletions and substitutions together: segments × references."""
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    result = np.empty((segments, sides), np.int64)
    shifts = np.empty((MOST_CANDIDATES, 3), np.int64)
    for row in range(segments * sides):
        segment = row // sides
        result[segment, row % sides] = _count_edits(
            output[output_offsets[segment] : output_offsets[segment + 1]],
            references[reference_offsets[row] : reference_offsets[row + 1]],
            shifts,
        )
    return result
