"""Numbers as spreadsheets and locales spell them."""

import re

from scoring.errors import InputError

NUMBER = re.compile(r"[+−-]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE][+-]?\d++)?")
_WITH_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})++(?:\.\d++)?")
_THOUSANDS_OR_FRACTION = (
    "Its numbers have a {} before three digits, as in {}, which may mark thousands or a fraction."
    " Write them as 1200 or as 1.2."
)


def whole_number(text: str) -> str:
    """An id as it was before it passed through a column of floats: 7.0 is 7."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def is_fraction(text: str) -> bool:
    """Whether it is a number, and one that no id is: not a whole one from 0 up."""
    return bool(NUMBER.fullmatch(text)) and not whole_number(text).isdecimal()


def with_decimal_points(values: list[str], has_semicolons: bool = False) -> list[str]:
    """Spell a column's numbers as Python does. What is no number is left for the caller to name.

    A comma marks thousands if it can do nothing else, as in 1,200.5. It is a decimal comma if it
    can be nothing else, as in 0,25, or if the file `has_semicolons` between its fields.
    """
    joined = "".join(values)
    if "−" in joined:
        values = [value.replace("−", "-") for value in values]
    if has_semicolons and _may_have_points_for_thousands(values):
        raise InputError(_THOUSANDS_OR_FRACTION.format("point", "1.200"))
    if "," not in joined:
        return values
    with_commas = {value.strip() for value in values if "," in value}
    if all(map(_WITH_THOUSANDS.fullmatch, with_commas)):
        if not all(map(NUMBER.fullmatch, with_commas)):
            return [value.replace(",", "") for value in values]
        if not has_semicolons:
            raise InputError(_THOUSANDS_OR_FRACTION.format("comma", "1,200"))
    if "." in joined:
        return values
    return [
        value.replace(",", ".") if NUMBER.fullmatch(value.strip()) else value for value in values
    ]


def _may_have_points_for_thousands(values: list[str]) -> bool:
    """Whether whole numbers stand beside ones such as 1.200, and no others do."""
    with_points = [value.replace(".", ",") for value in values if "." in value]
    return 0 < len(with_points) < len(values) and all(map(_WITH_THOUSANDS.fullmatch, with_points))
