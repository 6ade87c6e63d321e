"""The n-gram matcher behind BLEU, NIST, chrF, ROUGE-N, ROUGE-S and PER.

An n-gram is named by the table slots of the two (n-1)-grams inside it, so a key is one machine word
at any order. It can match only if both of those did, so each order has less to do than the last.
"""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel, unsigned
from scoring.kernels.hashing import find_slot, pair_key, table_size


@inlined
def _load(items: Array, start: Word, stop: Word, keys: Array, places: Array, at: Word) -> Word:
    for place in range(unsigned(start), unsigned(stop)):
        keys[at] = unsigned(items[place]) + unsigned(1)
        places[at] = place
        at += unsigned(1)
    return at


@inlined
def _lengthen(
    keys: Array, places: Array, slots: Array, alive: Array, start: Word, stop: Word
) -> Word:
    """Replace n-grams by the (n+1)-grams whose both parts are alive; return where those end."""
    one = unsigned(1)
    end = start
    for right in range(start + one, stop):
        left = right - one
        keep = (
            (alive[slots[left]] != 0)
            & (alive[slots[right]] != 0)
            & (places[left] + 1 == places[right])
        )
        keys[end] = pair_key(slots[left], slots[right])
        places[end] = places[left]
        end += unsigned(keep)
    return end


@kernel
def match(
    output: Array,
    output_offsets: Array,
    references: Array,
    reference_offsets: Array,
    orders: int,
    information: Array,
) -> tuple[Array, Array]:
    """Count matching n-grams of each order.

    Returns the matches with each reference (segments × references × orders), and the matches
    clipped by the maximum over references (segments × orders). Unless `information` (orders ×
    reference positions) is empty, each of the latter counts for its information instead of 1.
    """
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    each = np.zeros((segments, sides, orders), np.int32)
    pooled = np.zeros((segments, orders))
    weighted = information.size > 0

    longest = room = 0
    for segment in range(segments):
        length = output_offsets[segment + 1] - output_offsets[segment]
        theirs = reference_offsets[(segment + 1) * sides] - reference_offsets[segment * sides]
        longest, room = max(longest, length), max(room, length + theirs)
    keys = np.empty(room, np.uint64)
    places, slots = np.empty(room, np.uint32), np.empty(room, np.uint32)
    starts, stops = np.empty(sides, np.uint64), np.empty(sides, np.uint64)
    table = np.zeros(table_size(2 * longest), np.uint64)
    in_output = np.zeros(len(table), np.int32)
    in_reference = np.zeros(len(table), np.int32)
    credited = np.zeros(len(table), np.int32)
    zero = unsigned(0)

    for segment in range(segments):
        first, last = output_offsets[segment], output_offsets[segment + 1]
        at = output_stop = _load(output, first, last, keys, places, zero)
        for side in range(sides):
            row = segment * sides + side
            starts[side] = at
            at = _load(
                references, reference_offsets[row], reference_offsets[row + 1], keys, places, at
            )
            stops[side] = at
        size = table_size(2 * (last - first))

        for order in range(orders):
            for index in range(output_stop):
                slot = find_slot(table, size, keys[index])
                table[slot] = keys[index]
                in_output[slot] += 1
                slots[index] = slot
            new_matches, gain = 0, 0.0
            for side in range(sides):
                start, stop = starts[side], stops[side]
                matches = 0
                for index in range(start, stop):
                    slot = find_slot(table, size, keys[index])
                    slots[index] = slot
                    seen = in_reference[slot] + 1
                    in_reference[slot] = seen
                    matched: Word = seen <= in_output[slot]
                    new: Word = matched & (seen > credited[slot])
                    credited[slot] += new
                    matches += matched
                    new_matches += new
                    if weighted:
                        gain += new * information[order, places[index]]
                each[segment, side, order] = matches
                for index in range(start, stop):
                    in_reference[slots[index]] = 0
                if order + 1 < orders:
                    stops[side] = _lengthen(keys, places, slots, in_output, start, stop)
            pooled[segment, order] = gain if weighted else new_matches
            used = output_stop
            if order + 1 < orders:
                output_stop = _lengthen(keys, places, slots, credited, zero, output_stop)
            for index in range(used):
                slot = slots[index]
                table[slot] = in_output[slot] = credited[slot] = 0
    return each, pooled


@kernel
def information(
    references: Array, offsets: Array, zero_token: int, result: Array, work: Array, table: Array
) -> None:
    """Fill `result` with NIST's information of the n-gram at each order and reference position.

    As in mteval, a bigram that starts with the token "0" is treated as if it had no context.
    The caller brings the large arrays, since NumPy gets them from the system several times faster.
    """
    total = len(references)
    places, slots, context = work[:total], work[total : 2 * total], work[2 * total : 3 * total]
    segment_end, counts = work[3 * total : 4 * total], work[4 * total :]
    keys = table[len(counts) :]
    stop = _load(references, 0, total, keys, places, unsigned(0))
    no_context = 0
    context[:] = no_context
    for row in range(len(offsets) - 1):
        segment_end[offsets[row] : offsets[row + 1]] = offsets[row + 1]

    for order in range(len(result)):
        size = min(len(counts), table_size(np.int64(stop) // 2 + 1))
        table[:size] = 0
        counts[:size] = 0
        for index in range(stop):
            slot = find_slot(table, size, keys[index])
            table[slot] = keys[index]
            counts[slot] += 1
            slots[index] = slot
        if order == 0:
            # No longer n-gram is more frequent than the most frequent word.
            log2 = np.log2(np.arange(counts[:size].max() + 2.0))
            log2[no_context] = np.log2(total)
        kept = unsigned(0)
        for index in range(stop):
            place, count = places[index], counts[slots[index]]
            result[order, place] = log2[context[place]] - log2[count]
            context[place] = no_context if order == 0 and references[place] == zero_token else count
            following = place + order + 1
            keys[kept] = pair_key(slots[index], references[unsigned(min(following, total - 1))])
            places[kept] = place
            # What extends a unique n-gram is unique too, and carries no information.
            kept += unsigned((context[place] != 1) & (following < segment_end[place]))
        stop = kept


@kernel
def skip_bigrams(items: Array, offsets: Array, skip: int) -> tuple[Array, Array]:
    """Every ordered pair with at most `skip` items between, as one item each."""
    pairs = np.empty((offsets[-1] - offsets[0]) * (skip + 1), np.uint64)
    pair_offsets = np.zeros(len(offsets), np.int64)
    count = 0
    for row in range(len(offsets) - 1):
        for left in range(offsets[row], offsets[row + 1]):
            for right in range(left + 1, min(left + skip + 2, offsets[row + 1])):
                pairs[count] = pair_key(items[left], items[right])
                count += 1
        pair_offsets[row + 1] = count
    return pairs[:count], pair_offsets
