"""Code points to words."""

import numpy as np

from scoring.arrays import Array
from scoring.kernels.compiling import Word, inlined, kernel, unsigned
from scoring.kernels.hashing import GOLDEN_RATIO

LETTER, SPACE, SYMBOL, DOT, DASH = range(5)
# Kinds are looked up by code point. No white space lies above U+3000.
LAST_KIND = 0x3001
SEED = unsigned(0x243F6A8885A308D3)

WHITE_SPACE_KINDS = np.array(
    [SPACE if chr(code).isspace() else LETTER for code in range(LAST_KIND + 1)], np.uint8
)
MTEVAL_KINDS = WHITE_SPACE_KINDS.copy()
MTEVAL_KINDS[list(b'!"#$%&()*+/:;<=>?@[\\]^_`{|}~')] = SYMBOL
MTEVAL_KINDS[list(b".,")] = DOT
MTEVAL_KINDS[ord("-")] = DASH


@inlined
def _is_digit(code: Word) -> Word:
    return 48 <= code <= 57


@kernel
def split_words(codes: Array, offsets: Array, kinds: Array) -> tuple[Array, Array, Array]:
    """Each word's 64-bit fingerprint and end position, and the offsets of the segments.

    A symbol is a word of its own, and so is a dash after a digit. A full stop or comma is too,
    unless a digit follows and mteval's pattern `([^0-9])([.,])` passes it over: that happens after
    a digit, and after a stop which the pattern has just consumed.
    """
    fingerprints = np.empty(len(codes) + 1, np.uint64)
    ends = np.empty(len(codes) + 1, np.uint32)
    word_offsets = np.zeros(len(offsets), np.int64)
    count = unsigned(0)
    one = unsigned(1)
    for segment in range(len(offsets) - 1):
        start, stop = unsigned(offsets[segment]), unsigned(offsets[segment + 1])
        previous = SPACE
        fingerprint = SEED
        after_consumed = stop
        for position in range(start, stop):
            code = codes[position]
            kind = np.int64(kinds[min(unsigned(code), unsigned(LAST_KIND))])
            if kind >= DOT:
                after_digit = position > start and _is_digit(codes[position - one])
                if kind == DASH:
                    alone = after_digit
                elif after_digit or after_consumed == position:
                    alone = position + one == stop or not _is_digit(codes[position + one])
                else:
                    alone = True
                    after_consumed = position + one
                kind = np.int64(SYMBOL if alone else LETTER)
            # Write always and advance sometimes: a branch at each word's end would be mispredicted.
            fingerprints[count] = fingerprint
            ends[count] = position
            boundary = (kind | previous) != LETTER
            count += unsigned(boundary & (previous != SPACE))
            mixed = ((SEED if boundary else fingerprint) ^ unsigned(code)) * GOLDEN_RATIO
            fingerprint = mixed << unsigned(29) | mixed >> unsigned(35)
            previous = kind  # type: ignore[assignment]
        fingerprints[count] = fingerprint
        ends[count] = stop
        count += unsigned(previous != SPACE)
        word_offsets[segment + 1] = count
    return fingerprints[:count], ends[:count], word_offsets


@kernel
def squeeze_spaces(
    codes: Array, offsets: Array, kinds: Array, keep_one: bool
) -> tuple[Array, Array]:
    """Drop all white space, or with `keep_one` leave a single space between words."""
    kept = np.empty(len(codes) + 1, np.uint32)
    kept_offsets = np.zeros(len(offsets), np.int64)
    count = unsigned(0)
    for segment in range(len(offsets) - 1):
        first = count
        in_word = False
        for position in range(unsigned(offsets[segment]), unsigned(offsets[segment + 1])):
            code = codes[position]
            visible = kinds[min(unsigned(code), unsigned(LAST_KIND))] != SPACE
            kept[count] = code if visible else 32
            count += unsigned(visible | (in_word & keep_one))
            in_word = visible
        if keep_one and count > first and not in_word:
            count -= unsigned(1)
        kept_offsets[segment + 1] = count
    return kept[:count], kept_offsets


@kernel
def translate(codes: Array, table: Array) -> tuple[Array, bool]:
    """Look up each code point, and tell whether the table had a non-zero entry for all."""
    translated = np.empty(len(codes), np.uint32)
    complete = True
    for position in range(len(codes)):
        translated[position] = table[codes[position]]
        complete &= translated[position] != 0
    return translated, complete
