"""The options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    LATEX = "latex"


Outputs = Annotated[
    list[str], Argument(metavar="OUTPUT...", help="System outputs; - reads standard input.")
]
References = Annotated[
    list[str], Option("--reference", "-r", metavar="FILE", help="Repeat it for more references.")
]
Language = Annotated[
    str | None,
    Option("--language", "-l", metavar="LANG", help="The target language; picks the tokenizer."),
]
Metrics = Annotated[
    list[str] | None,
    Option(
        "--metrics",
        "-m",
        metavar="METRIC,...",
        help="Each is name or name:key=value; see `mtscore metrics`. Default: bleu,chrf.",
    ),
]
Tokenize = Annotated[
    str | None,
    Option(metavar="NAME", help="13a, intl, zh, ja-mecab, ko-mecab, char, none or spm:model=FILE."),
]
Lowercase = Annotated[bool, Option("--lowercase", help="Ignore letter case.")]
Nfc = Annotated[bool, Option("--nfc", help="Bring all text to Unicode normal form C first.")]
Labels = Annotated[
    str | None, Option(metavar="LABEL,...", help="The only labels that an output may use.")
]
Documents = Annotated[
    str | None, Option(metavar="FILE", help="For each segment: domain, a tab, document id.")
]
Subsets = Annotated[
    str | None, Option(metavar="FILE", help="A table with a header and a row for each segment.")
]
Subset = Annotated[
    str | None, Option(metavar="COLUMN=VALUE", help="Use these segments only, as in domain=news.")
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the results.")]
