"""RIBES's word alignment (Isozaki et al. 2010), in time linear in the lengths.

The definition grows a word's context until it occurs once on each side. A suffix automaton of the
reference gives that size directly, however often a phrase repeats.
"""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel
from scoring.kernels.hashing import find_slot, pair_key, table_size

# Columns of a state. END is the one reference position where its phrases end, or NONE if several.
LENGTH, LINK, END, FIRST_EDGE, LONGEST, RUNNER_UP, OWNER = range(7)
# Columns of an edge.
TARGET, NEXT_EDGE = range(2)
# Columns of an output word's alignment.
CONTEXT, POSITION = range(2)
NONE = -1
UNALIGNED = 2**30


@inlined
def _new_state(states: Array, state: Word, length: Word, link: Word, end: Word) -> None:
    states[state, LENGTH], states[state, LINK], states[state, END] = length, link, end
    states[state, FIRST_EDGE] = NONE
    states[state, LONGEST] = states[state, RUNNER_UP] = 0


@inlined
def _new_edge(states: Array, edges: Array, slot: Word, source: Word, target: Word) -> None:
    edges[slot, TARGET], edges[slot, NEXT_EDGE] = target, states[source, FIRST_EDGE]
    states[source, FIRST_EDGE] = slot


@inlined
def _build(reference: Array, states: Array, table: Array, edges: Array, size: Word) -> Word:
    """Build the suffix automaton, and return its number of states."""
    for slot in range(size):
        table[slot] = 0
    _new_state(states, 0, 0, NONE, NONE)
    count, last = 1, 0
    for position in range(len(reference)):
        word, state, last = reference[position], last, count
        _new_state(states, last, position + 1, 0, position)
        count += 1
        slot = find_slot(table, size, pair_key(state, word))
        while state != NONE and table[slot] == 0:
            table[slot] = pair_key(state, word)
            _new_edge(states, edges, slot, state, last)
            state = states[state, LINK]
            slot = find_slot(table, size, pair_key(max(state, 0), word))
        if state == NONE:
            continue
        target = edges[slot, TARGET]
        if states[target, LENGTH] == states[state, LENGTH] + 1:
            states[last, LINK], states[target, END] = target, NONE
            continue
        clone = count
        _new_state(states, clone, states[state, LENGTH] + 1, states[target, LINK], NONE)
        count += 1
        edge = states[target, FIRST_EDGE]
        while edge != NONE:
            key = pair_key(clone, np.uint32(table[edge]))
            copy = find_slot(table, size, key)
            table[copy] = key
            _new_edge(states, edges, copy, clone, edges[edge, TARGET])
            edge = edges[edge, NEXT_EDGE]
        while state != NONE and edges[slot, TARGET] == target:
            edges[slot, TARGET] = clone
            state = states[state, LINK]
            slot = find_slot(table, size, pair_key(max(state, 0), word))
        states[target, LINK] = states[last, LINK] = clone
    return count


@inlined
def _align(
    output: Array,
    reference: Array,
    mirrored: bool,
    alignment: Array,
    states: Array,
    table: Array,
    edges: Array,
) -> None:
    """Align each word by the shortest unique phrase that ends at it, if none shorter has."""
    size = table_size(len(reference) + 1)
    count = _build(reference, states, table, edges, size)
    state = length = 0
    for index in range(len(output)):
        if output[index] == 0:
            state = length = 0
            continue
        slot = find_slot(table, size, pair_key(state, output[index]))
        while table[slot] == 0 and state != 0:
            state = states[state, LINK]
            length = states[state, LENGTH]
            slot = find_slot(table, size, pair_key(state, output[index]))
        if table[slot] != 0:
            state, length = edges[slot, TARGET], length + 1
            longest = states[state, LONGEST]
            states[state, RUNNER_UP] = max(states[state, RUNNER_UP], min(length, longest))
            if length > longest:
                states[state, LONGEST], states[state, OWNER] = length, index
    # Of the words whose matches end at one reference position, only the longest can be unique.
    for state in range(1, count):
        if states[state, END] != NONE and states[state, LONGEST] > states[state, RUNNER_UP]:
            context = 1 + max(states[states[state, LINK], LENGTH], states[state, RUNNER_UP])
            index, position = states[state, OWNER], states[state, END]
            if mirrored:
                index, position = len(output) - 1 - index, len(reference) - 1 - position
            if context < alignment[index, CONTEXT]:
                alignment[index, CONTEXT], alignment[index, POSITION] = context, position


@kernel
def ascending_pairs(
    output: Array, output_offsets: Array, references: Array, reference_offsets: Array
) -> tuple[Array, Array]:
    """The aligned words, and the pairs of them in reference order: segments × references."""
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    aligned = np.zeros((segments, sides), np.int64)
    ascending = np.zeros((segments, sides), np.int64)
    longest = np.diff(reference_offsets).max() + 1
    states = np.empty((2 * longest, 8), np.int32)
    table = np.empty(table_size(longest), np.uint64)
    edges = np.empty((len(table), 2), np.int32)
    alignment = np.empty((np.diff(output_offsets).max(), 2), np.int32)
    tree = np.empty(longest, np.int32)
    for row in range(segments * sides):
        segment, side = row // sides, row % sides
        words = output[output_offsets[segment] : output_offsets[segment + 1]]
        reference = references[reference_offsets[row] : reference_offsets[row + 1]]
        alignment[: len(words), CONTEXT] = UNALIGNED
        # Left contexts go first, since they win a tie.
        for step in (1, -1):
            _align(words[::step], reference[::step], step < 0, alignment, states, table, edges)
        # A Fenwick tree counts the earlier words that sit at smaller positions.
        tree[: len(reference) + 1] = 0
        for index in range(len(words)):
            if alignment[index, CONTEXT] == UNALIGNED:
                continue
            aligned[segment, side] += 1
            node = alignment[index, POSITION]
            while node > 0:
                ascending[segment, side] += tree[node]
                node &= node - 1
            node = alignment[index, POSITION] + 1
            while node <= len(reference):
                tree[node] += 1
                node += node & -node
    return aligned, ascending
