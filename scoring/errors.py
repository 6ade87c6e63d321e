"""The exception that bad input raises."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

PROBLEMS_LISTED = 10


class InputError(ValueError):
    """The input cannot be used. The message is for the person who supplied it."""


class NoReferenceError(InputError):
    """A metric needs a reference, and the test set has none."""


def refuse(problems: Iterable[str], fix: str) -> None:
    """Raise one error that lists the first few problems, if there are any."""
    listed = list(islice(problems, PROBLEMS_LISTED + 1))
    if listed:
        more = "; and more" if len(listed) > PROBLEMS_LISTED else ""
        raise InputError(f"{'; '.join(listed[:PROBLEMS_LISTED])}{more}. {fix}")


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put the name of a file or metric in front of any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def quoted(text: object, longest: int = 40) -> str:
    """A short, printable form of the user's own text for a message."""
    text = str(text)
    return repr(text if len(text) <= longest else text[: longest - 1] + "…")
