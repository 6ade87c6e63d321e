"""Tables as booktabs LaTeX that compiles with any engine, whatever the cells hold."""

import unicodedata
from collections.abc import Iterable
from itertools import groupby

from scoring.reports.table import Table

# Beyond this, a table is cut into parts: TeX cannot hold a box of any size.
ROWS_IN_A_PART = 50
COLUMNS_IN_A_PART = 30

_REPLACEMENTS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # After \\, a bare [ or * would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "−": "$-$",
    "…": r"\dots{}",
    "α": r"$\alpha$",
    "↓": r"$\downarrow$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "’": "'",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ı": r"\i{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_PREAMBLE = (
    "% Needs \\usepackage{booktabs}. Text in other scripts is typeset by XeLaTeX and LuaLaTeX if"
    " the\n"
    "% font has it; pdfLaTeX prints its code points.\n"
    "\\providecommand{\\unicodetext}[2]{\\ifdefined\\Umathcode#1\\else#2\\fi}\n"
)


def _portable(character: str) -> str | None:
    """A form that every engine can typeset, if there is one."""
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if not character.isprintable():
        return " " if character.isspace() else ""
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character.isascii():
        return character
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return None


def escape(text: str, any_engine: bool = True) -> str:
    """Text as LaTeX. With `any_engine`, other scripts are wrapped in the preamble's macro."""
    parts: list[str] = []
    characters = unicodedata.normalize("NFC", text)
    for foreign, group in groupby(characters, lambda character: _portable(character) is None):
        run = "".join(group)
        if foreign:
            codes = " ".join(f"U+{ord(character):04X}" for character in run)
            parts.append(f"\\unicodetext{{{run}}}{{({codes})}}" if any_engine else run)
        else:
            parts += [_portable(character) or "" for character in run]
    return "".join(parts).replace("--", "-{}-").replace("--", "-{}-")


def write_latex(table: Table) -> str:
    cells = [[column.title for column in table.columns], *table.shown_rows()]
    escaped = {text: escape(text) for text in {text for row in cells for text in row}}
    header, *rows = ([escaped[text] for text in row] for row in cells)
    parts: list[str] = []
    for left in range(1, max(2, len(header)), COLUMNS_IN_A_PART):
        columns = [0, *range(left, min(len(header), left + COLUMNS_IN_A_PART))]
        alignment = "".join("l" if table.columns[at].decimals is None else "r" for at in columns)
        for top in range(0, max(1, len(rows)), ROWS_IN_A_PART):
            lines = [r"\begin{table}", r"\centering\small", rf"\begin{{tabular}}{{{alignment}}}"]
            lines += [r"\toprule", " & ".join(header[at] for at in columns) + r" \\", r"\midrule"]
            for number, row in enumerate(rows[top : top + ROWS_IN_A_PART], top):
                if number in table.rules and number > top:
                    lines.append(r"\midrule")
                lines.append(" & ".join(row[at] for at in columns) + r" \\")
            caption = " ".join([f"{table.title}.", *(["Continued."] if parts else table.notes)])
            lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_breakable(caption)}}}"]
            parts.append("\n".join([*lines, r"\end{table}", ""]))
    return _PREAMBLE + "\\clearpage\n".join(parts)


def write_paragraphs(paragraphs: Iterable[tuple[str, str]]) -> str:
    """LaTeX for paragraphs, each given as a heading and its text."""
    parts = (f"\\paragraph{{{escape(heading)}}}\n{escape(text)}\n" for heading, text in paragraphs)
    return _PREAMBLE + "\n".join(parts)


def _breakable(caption: str) -> str:
    """Escape a caption, and let lines break at the bars of signatures, which have no spaces."""
    return escape(caption).replace(r"\textbar{}", r"\textbar\allowbreak{}")
