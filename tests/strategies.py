"""Awkward text for property tests."""

from hypothesis import strategies as st

from scoring.metrics.registry import registry

PIECES = [
    *["the", "The", "cat", "a", "b", "0", "3", "14", "é", "e\u0301", "ß", "İ", "ΟΔΟΣ", "Σ", "ǅ"],
    *["日本", "語", "です", "ソフト", "𠮷", "한국어", "दिन", "ไทย", "²", "½", "😀", "。", "“", "—"],
    *[".", ",", "-", "'", "'s", '"', "(", "/", "_", "$", "&", "<", "!", "...", "\\"],
    *["&amp;", "&lt;", "&quot;", "&amp;lt;", "<skipped>"],
    *[" ", " ", " ", " ", " ", "  ", "\t", "\u00a0", "\u2028", "\u3000", "\x85", "\x1c", "\u200b"],
    *["\r", "\n"],
]
awkward_lines = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def word_lines(words="abcd", most=12):
    return st.lists(st.sampled_from(list(words)), max_size=most).map(" ".join)


@st.composite
def corpora(draw, lines=awkward_lines, most_references=3):
    """References and an output. The output is often made from a reference, so that much matches."""
    size = draw(st.integers(1, 4))
    side = st.lists(lines, min_size=size, max_size=size)
    references = draw(st.lists(side, min_size=1, max_size=most_references))
    output = draw(side)
    for index, line in enumerate(references[0]):
        if draw(st.booleans()):
            cut = draw(st.integers(0, len(line)))
            output[index] = f"{line[cut:]} {output[index]} {line[:cut]}"
    return references, output


def present(references):
    """Each segment's references, without blank ones unless it has no other."""
    return [
        [line for line in segment if line.strip()] or [segment[0]]
        for segment in zip(*references, strict=True)
    ]


QUICK_METRICS = [name for name, (metric, _) in registry().items() if not metric.is_slow]
