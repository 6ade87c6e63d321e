"""METEOR's alignment: the most exact matches, then stems, then synonyms, in the fewest chunks.

A link joins two neighbouring output words to two neighbouring reference words, and chunks = matches
- links. Finding the most links is NP-hard, so links are split into groups that compete for the same
words, and each group is searched, longest runs first, for a bounded number of steps.

Words and stems share one range of ids. `balance` is how many more of each the output has than the
reference: a looser match may use only what a stricter one would leave over.
"""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel

SEARCH_STEPS = 20_000
NEAREST_OCCURRENCES = 32
NONE, SEVERAL = -1, -2


@inlined
def _is_spare(ours: Word, theirs: Word, stems: Array, balance: Array) -> Word:
    if ours == theirs:
        return True
    if balance[ours] <= 0 or balance[theirs] >= 0:
        return False
    return stems[ours] == stems[theirs] or balance[stems[ours]] > 0 > balance[stems[theirs]]


@inlined
def _spend(ours: Word, theirs: Word, stems: Array, balance: Array, amount: Word) -> None:
    balance[ours] -= amount
    balance[theirs] += amount
    balance[stems[ours]] -= amount
    balance[stems[theirs]] += amount


@kernel
def _list_links(
    output: Array, reference: Array, stems: Array, balance: Array, related: Array, offsets: Array
) -> Array:
    """Possible links, each as diagonal * len(output) + output position, in ascending order."""
    span = len(reference)
    occurrences = np.sort(reference.astype(np.int64) * span + np.arange(span))
    links = []
    for index in range(len(output) - 1):
        word, following = output[index], output[index + 1]
        successors = related[offsets[following] : offsets[following + 1]]
        for partner in related[offsets[word] : offsets[word + 1]]:
            if not _is_spare(word, partner, stems, balance):
                continue
            middle = np.searchsorted(occurrences, partner * span + index * span // len(output))
            for step in (-1, 1):
                first = middle - (step < 0)
                for at in range(first, first + step * NEAREST_OCCURRENCES, step):
                    position = occurrences[at] - partner * span if 0 <= at < span else NONE
                    if not 0 <= position < span - 1:
                        if position == span - 1:
                            continue
                        break
                    after = reference[position + 1]
                    if after in successors and _is_spare(following, after, stems, balance):
                        links.append((position - index + len(output)) * len(output) + index)
    return np.sort(np.array(links, np.int64))


@inlined
def _root(parents: Array, link: Word) -> Word:
    while parents[link] != link:
        parents[link] = parents[parents[link]]
        link = parents[link]
    return link


@inlined
def _compete(parents: Array, claimants: Array, resource: Word, link: Word) -> None:
    if claimants[resource] == NONE:
        claimants[resource] = link
    parents[_root(parents, link)] = _root(parents, claimants[resource])


@kernel
def _group(ends: Array, words: Array, stems: Array, stem_claimants: Array) -> Array:
    """Label links so that those with different labels cannot exclude one another."""
    partners = np.full(len(words), NONE)
    for link in range(len(ends)):
        for side in range(2):
            for step in range(2):
                here, there = ends[link, side] + step, ends[link, 1 - side] + step
                partners[here] = there if partners[here] in (NONE, there) else SEVERAL
    parents, claimants = np.arange(len(ends)), np.full(len(words), NONE)
    for link in range(len(ends)):
        for side in range(2):
            for step in range(2):
                here, there = ends[link, side] + step, ends[link, 1 - side] + step
                if partners[here] == SEVERAL:
                    _compete(parents, claimants, here, link)
                if words[here] != words[there]:
                    _compete(parents, stem_claimants, stems[words[here]], link)
    for word in words:
        stem_claimants[stems[word]] = NONE
    for link in range(len(ends)):
        parents[link] = _root(parents, link)
    return parents


@inlined
def _pair(
    here: Word, there: Word, amount: Word, words: Array, uses: Array, stems: Array, balance: Array
) -> bool:
    """Add (1) or remove (-1) one use of a match. `uses` holds each position's count and partner."""
    if amount > 0 and uses[here, 0] > 0:
        if uses[here, 1] != there:
            return False
    elif amount > 0 and (
        uses[there, 0] > 0 or not _is_spare(words[here], words[there], stems, balance)
    ):
        return False
    if uses[here, 0] == (amount < 0):
        _spend(words[here], words[there], stems, balance, amount)
    uses[here, 0] += amount
    uses[there, 0] += amount
    uses[here, 1] = there
    return True


@kernel
def _link(
    here: int, there: int, amount: int, words: Array, uses: Array, stems: Array, balance: Array
) -> bool:
    """Make or undo both matches of a link, or change nothing and return False."""
    if not _pair(here, there, amount, words, uses, stems, balance):
        return False
    if _pair(here + 1, there + 1, amount, words, uses, stems, balance):
        return True
    _pair(here, there, -amount, words, uses, stems, balance)
    return False


@kernel
def _search(ends: Array, words: Array, uses: Array, stems: Array, balance: Array) -> int:
    """Make the most links of one group by branch and bound, and return their number."""
    count = len(ends)
    # No two links start at the same word, which bounds what the rest of the list can add.
    bounds, distinct = np.zeros(count + 1, np.int64), np.zeros(2, np.int64)
    for link in range(count - 1, -1, -1):
        for side in range(2):
            distinct[side] += uses[ends[link, side], 2] == 0
            uses[ends[link, side], 2] = 1
        bounds[link] = min(distinct[0], distinct[1])
    for link in range(count):
        uses[ends[link, 0], 2] = uses[ends[link, 1], 2] = 0

    chosen, best_chosen = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    at = made = best = steps = 0
    while at >= 0:
        while at < count and made + bounds[at] > best and steps < count + SEARCH_STEPS:
            chosen[at] = _link(ends[at, 0], ends[at, 1], 1, words, uses, stems, balance)
            made += chosen[at]
            at += 1
            steps += 1
        if made > best:
            best, best_chosen = made, chosen.copy()
        at -= 1
        while at >= 0 and not chosen[at]:
            at -= 1
        if at >= 0:
            _link(ends[at, 0], ends[at, 1], -1, words, uses, stems, balance)
            chosen[at] = False
            made -= 1
            at += 1
    for link in range(count):
        if best_chosen[link]:
            _link(ends[link, 0], ends[link, 1], 1, words, uses, stems, balance)
    return best


@kernel
def _make_links(
    links: Array, length: int, words: Array, stems: Array, balance: Array, stem_claimants: Array
) -> int:
    """Link as many words as possible, and return the number of links.

    `words` is the output, of `length` words, followed by the reference.
    """
    count = len(links)
    ends = np.empty((count, 2), np.int64)
    for link in range(count):
        ends[link, 0] = links[link] % length
        ends[link, 1] = links[link] // length + ends[link, 0]
    groups = _group(ends, words, stems, stem_claimants)
    ranks = np.empty(count, np.int64)
    run_start = 0
    for link in range(1, count + 1):
        if link == count or links[link] != links[link - 1] + 1:
            for member in range(run_start, link):
                shortness = length - (link - run_start)
                ranks[member] = (groups[member] * length + shortness) * count + member
            run_start = link
    order = np.sort(ranks) % count
    ends, groups = ends[order], groups[order]
    uses = np.zeros((len(words), 3), np.int64)
    made = first = 0
    for link in range(1, count + 1):
        if link == count or groups[link] != groups[first]:
            made += _search(ends[first:link], words, uses, stems, balance)
            first = link
    return made


@kernel
def align(
    output: Array,
    output_offsets: Array,
    references: Array,
    reference_offsets: Array,
    stems: Array,
    related: Array,
    related_offsets: Array,
) -> tuple[Array, Array]:
    """Count the matches and the chunks of each alignment: segments × references.

    `related` lists, for each word, the reference words that it may match at any stage.
    """
    segments = len(output_offsets) - 1
    sides = (len(reference_offsets) - 1) // segments
    matches, chunks = np.zeros((segments, sides), np.int64), np.zeros((segments, sides), np.int64)
    balance = np.zeros(stems.max() + 1, np.int64)
    stem_claimants = np.full(len(balance), NONE)
    for row in range(segments * sides):
        segment, side = row // sides, row % sides
        ours = output[output_offsets[segment] : output_offsets[segment + 1]]
        theirs = references[reference_offsets[row] : reference_offsets[row + 1]]
        words = np.concatenate((ours, theirs))
        for index, word in enumerate(words):
            balance[word] += 1 if index < len(ours) else -1
            balance[stems[word]] += 1 if index < len(ours) else -1
        links = _list_links(ours, theirs, stems, balance, related, related_offsets)
        made = _make_links(links, len(ours), words, stems, balance, stem_claimants)
        # Matches outside links need no position. Synonyms take what stems leave over.
        for word in ours:
            for partner in related[related_offsets[word] : related_offsets[word + 1]]:
                if stems[partner] != stems[word] and _is_spare(word, partner, stems, balance):
                    _spend(word, partner, stems, balance, 1)
        unmatched = 0
        for word in words:
            unmatched += max(0, balance[stems[word]])
            balance[word] = balance[stems[word]] = 0
        matches[segment, side] = len(ours) - unmatched
        chunks[segment, side] = len(ours) - unmatched - made
    return matches, chunks
