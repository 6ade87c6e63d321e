"""A limit on the gaps in references, since each takes a row for every segment of a test set."""

from scoring.errors import InputError
from scoring.readers.content import Content
from scoring.readers.limits import Limits

# So few cannot take much more room than the file does.
_FEW_REFERENCES = 4


def require_dense(content: Content, limits: Limits) -> None:
    references = content.having("reference")
    if len(references) <= _FEW_REFERENCES:
        return
    segments = len({key for part in content.parts for key in part.keys or ()})
    gaps = sum(segments - len(part.lines) for part in references)
    if gaps > limits.segments:
        raise InputError(
            f"Its {len(references):,} references together lack more than the limit of"
            f" {limits.segments:,} segments. Give each the same name in every document."
        )
