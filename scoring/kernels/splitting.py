"""Code points to words."""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel, unsigned
from scoring.kernels.hashing import GOLDEN_RATIO

# A table gives each code point's kind in its low bits and, above them, the bits to flip to fold
# its case. The last entry stands for all higher code points.
LETTER, SPACE, SYMBOL, DOT, DASH = range(5)
KIND_BITS = 3
SEED = unsigned(0x243F6A8885A308D3)

# No white space lies above U+3000.
WHITE_SPACE_KINDS = np.array(
    [SPACE if chr(code).isspace() else LETTER for code in range(0x3002)], np.uint32
)
MTEVAL_KINDS = WHITE_SPACE_KINDS.copy()
MTEVAL_KINDS[list(b'!"#$%&()*+/:;<=>?@[\\]^_`{|}~')] = SYMBOL
MTEVAL_KINDS[list(b".,")] = DOT
MTEVAL_KINDS[ord("-")] = DASH

# Once glibc has freed one large block, it keeps smaller ones for reuse instead of handing them back
# to the system. Fetching their pages again would be a third of the time to score a test set.
np.empty(2**24, np.uint8)


@inlined
def _is_digit(code: Word) -> Word:
    return 48 <= code <= 57


@kernel
def split_words(
    codes: Array,
    offsets: Array,
    done: int,
    kinds: Array,
    fingerprints: Array,
    ends: Array,
    word_offsets: Array,
) -> None:
    """Append each word's fingerprint and its end, counted from `done` code points before these.

    A symbol is a word of its own, and so is a dash after a digit. A full stop or comma is too,
    unless a digit follows and mteval's pattern `([^0-9])([.,])` passes it over: that happens after
    a digit, and after a stop which the pattern has just consumed.
    """
    count, one, last_entry = unsigned(word_offsets[0]), unsigned(1), unsigned(len(kinds) - 1)
    for segment in range(len(offsets) - 1):
        start, stop = unsigned(offsets[segment]), unsigned(offsets[segment + 1])
        previous, fingerprint, after_consumed = unsigned(SPACE), unsigned(0), stop
        for position in range(start, stop):
            code = unsigned(codes[position])
            entry = unsigned(kinds[min(code, last_entry)])
            kind = entry & unsigned(2**KIND_BITS - 1)
            if kind >= DOT:
                after_digit = position > start and _is_digit(codes[position - one])
                if kind == DASH:
                    alone = after_digit
                elif after_digit or after_consumed == position:
                    alone = position + one == stop or not _is_digit(codes[position + one])
                else:
                    alone = True
                    after_consumed = position + one
                kind = unsigned(SYMBOL if alone else LETTER)
            # Write always and advance sometimes: a branch at each word's end would be mispredicted.
            fingerprints[count] = fingerprint
            ends[count] = position + unsigned(done)
            word_goes_on = unsigned(np.int64((kind | previous) - one) >> 63)
            count += ~(word_goes_on | previous) & one
            folded = code ^ entry >> unsigned(KIND_BITS)
            mixed = ((fingerprint & word_goes_on) ^ (folded + SEED)) * GOLDEN_RATIO
            fingerprint = mixed << unsigned(29) | mixed >> unsigned(35)
            previous = kind
        fingerprints[count] = fingerprint
        ends[count] = stop + unsigned(done)
        count += unsigned(previous != SPACE)
        word_offsets[segment + 1] = count


@kernel
def squeeze_spaces(
    codes: Array, offsets: Array, kinds: Array, keep_one: bool, kept: Array, kept_offsets: Array
) -> None:
    """Append the text without white space, or with `keep_one` a single space between words."""
    count = unsigned(kept_offsets[0])
    for segment in range(len(offsets) - 1):
        first = count
        in_word = False
        for position in range(unsigned(offsets[segment]), unsigned(offsets[segment + 1])):
            code = codes[position]
            visible = kinds[min(unsigned(code), unsigned(len(kinds) - 1))] != SPACE
            kept[count] = code if visible else 32
            count += unsigned(visible | (in_word & keep_one))
            in_word = visible
        if keep_one and count > first and not in_word:
            count -= unsigned(1)
        kept_offsets[segment + 1] = count
