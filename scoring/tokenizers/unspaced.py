"""Text without spaces between its words."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

# Each range's first code point and the one after its last.
_RANGES = (
    (0x0E01, 0x0F00),  # Thai and Lao
    (0x1000, 0x10A0),  # Myanmar
    (0x1780, 0x1800),  # Khmer
    (0x3041, 0x3100),  # Kana
    (0x3400, 0xA000),  # Han
    (0xF900, 0xFB00),  # Han's compatibility forms
    (0xFF66, 0xFFA0),  # Half-width kana
    (0x20000, 0x32400),  # Han's extensions
)
_EDGES = tuple(chain.from_iterable(_RANGES))
_LINES_SAMPLED = 100
_CHARACTERS_SAMPLED = 200
# Most names are shorter, and so are most words of Chinese or Japanese that is already tokenized.
_SHORTEST_RUN = 4

LONGEST_STRETCH = 1000
# A space, or a stop after kana or Han. MeCab's search for the end of an unknown word ends at these.
_PAUSE = r" |[\u3041-\u3093\u30a1-\u30f6\u4e00-\u9fa5][。、，]"


def lacks_spaces(lines: Sequence[str]) -> bool:
    """Whether a third of the text is unbroken runs of Han, kana, Thai, Lao, Khmer or Burmese."""
    step = -(-len(lines) // _LINES_SAMPLED)
    sample = " ".join(line[:_CHARACTERS_SAMPLED] for line in lines[::step])
    if sample.isascii():
        return False
    codes = np.array([sample]).view(np.uint32)
    if 3 * np.count_nonzero(codes >= _EDGES[0]) < np.count_nonzero(codes > ord(" ")):
        return False
    is_unspaced = np.searchsorted(_EDGES, codes, side="right") % 2
    run_edges = np.flatnonzero(np.diff(is_unspaced, prepend=0, append=0))
    runs = run_edges[1::2] - run_edges[::2]
    return bool(3 * runs[runs >= _SHORTEST_RUN].sum() >= np.count_nonzero(codes > ord(" ")))


def with_pauses(line: str) -> str:
    """Put a space after each long stretch with no pause, on which MeCab takes quadratic time."""
    if len(line) <= LONGEST_STRETCH:
        return line
    stretches = (line[at : at + LONGEST_STRETCH] for at in range(0, len(line), LONGEST_STRETCH))
    return "".join(each if re.search(_PAUSE, each) else f"{each} " for each in stretches)
