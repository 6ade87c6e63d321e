"""The objects in a JSON file: one on each line, all in one array, or one after another."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scoring.errors import InputError, quoted
from scoring.readers.limits import Limits

# A row may hold a whole document, with its references. Built, it can take 25 times as many bytes.
ROW_CHARACTERS = 2_000_000

_VISIBLE = re.compile(r"\S|\Z")
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_FIX = "Write one JSON object on each line, or one array of objects."


def json_rows(
    text: str, limits: Limits, numbers_as_text: bool = False
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the line on which it starts.

    Its strings may hold whatever JSON can escape, such as a zero or half a surrogate pair.
    """
    cursor = _Cursor(text, numbers_as_text)
    in_array = cursor.skip("[")
    count = 0
    ends = ("", "]") if in_array else ("",)
    while cursor.next_character() not in ends:
        if in_array and count and not cursor.skip(","):
            raise cursor.refusal("is not JSON")
        count += 1
        if count > limits.segments:
            raise InputError(f"It has more than the limit of {limits.segments:,} rows.")
        yield cursor.row()
    if in_array and not cursor.skip("]"):
        raise cursor.refusal("ends before the array is closed")
    if cursor.next_character():
        raise cursor.refusal("goes on after the end of the array")


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` that refuses a repeated key, of which `json` would keep the last."""
    by_key = dict(pairs)
    if len(by_key) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"gives the key {quoted(repeated)} twice")
    return by_key


class _Cursor:
    """A place in the text. The decoder sees only a window on it, and so cannot build much."""

    def __init__(self, text: str, numbers_as_text: bool) -> None:
        number = str if numbers_as_text else None
        self._decode = json.JSONDecoder(
            object_pairs_hook=unique_keys,
            parse_int=number,
            parse_float=number,
            parse_constant=number,
        ).raw_decode
        self._text = text
        self._at = 0
        self._line, self._counted_to = 1, 0
        self._window, self._window_start = text[: 2 * ROW_CHARACTERS], 0

    def next_character(self) -> str:
        """Move past white space, and return the character there; empty at the end."""
        visible = _VISIBLE.search(self._text, self._at)
        assert visible
        self._at = visible.start()
        return visible[0]

    def skip(self, character: str) -> bool:
        is_next = self.next_character() == character
        if is_next:
            self._at += 1
            self.next_character()
        return is_next

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def refusal(self, problem: str, fix: str = _FIX) -> InputError:
        return InputError(f"line {self.line()} {problem}. {fix}")

    def row(self) -> tuple[int, dict[str, Any]]:
        start = self._at - self._window_start
        if start > ROW_CHARACTERS - _LONGEST_TOKEN:
            self._window = self._text[self._at : self._at + 2 * ROW_CHARACTERS]
            self._window_start, start = self._at, 0
        try:
            row, end = self._decode(self._window, start)
        except RecursionError:
            raise self.refusal("is nested deeper than the limit") from None
        except InputError as error:
            raise self.refusal(str(error), "Give each key once.") from None
        except json.JSONDecodeError as error:
            # The window may have cut a sound row short. An open string is reported at its start.
            end = len(self._window) if error.msg.startswith("Unterminated") else error.pos
            if end - start <= ROW_CHARACTERS:
                raise self.refusal("is not JSON") from None
        except ValueError:
            raise self.refusal("has a number with too many digits") from None
        if end - start > ROW_CHARACTERS:
            raise self.refusal(
                "starts a row that is too long", f"The limit is {ROW_CHARACTERS:,} characters."
            )
        if not isinstance(row, dict):
            raise self.refusal("is not an object")
        line = self.line()
        self._at += end - start
        return line, row
