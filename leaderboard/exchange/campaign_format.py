"""The campaign file's keys: the models' own fields, so the file can set what the admin can."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from difflib import get_close_matches
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from leaderboard.models.fields import ANYWHERE_ON_EARTH
from scoring.errors import InputError, quoted
from scoring.readers.plain import decode

FILE_NAME = "campaign.toml"
SINGLE_FILES = ("source", "documents", "subsets")
FILE_LISTS = ("references", "resources")
Table = dict[str, Any]
_NOT_EDITABLE_BUT_KEPT = (
    "split_seed",
    "received",
    "answers",
    "member",
    "system",
    "columns",
    "weights",
    "names",
    "picked",
    "after_release",
    "in_gold_order",
    "was_released",
    "keeps_file_order",
)
_TYPES: list[tuple[type[models.Field[Any, Any]], tuple[type, ...], str]] = [
    (models.BooleanField, (bool,), "true or false"),
    (models.IntegerField, (int,), "a whole number"),
    (models.FloatField, (float, int), "a number"),
    (models.DateTimeField, (datetime, date), "a date or time, as in 2027-07-01T23:59:00-12:00"),
    (models.Field, (str,), "text in quotation marks"),
]
_TABLE_OF: dict[str, tuple[tuple[type, ...], str]] = {
    "weights": ((int, float), "numbers, as in { critical = 10 }")
}


def parse(data: bytes) -> Table:
    try:
        return tomllib.loads(decode(data))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"It is not valid TOML: {error}. Use straight quotation marks, and / in paths."
        ) from None


def plain_fields(model: type[models.Model]) -> dict[str, models.Field[Any, Any]]:
    """The fields of a model that the file sets by their own names."""
    return {
        field.name: field
        for field in model._meta.fields
        if not (field.is_relation or field.primary_key)
        and (field.editable or field.name in _NOT_EDITABLE_BUT_KEPT)
    }


def fields_named(model: type[models.Model], table: Table) -> set[str]:
    """The names of the model's fields that a table sets."""
    return table.keys() & plain_fields(model)


def table_of(instance: models.Model) -> Table:
    """A row as a table of the file, without its empty fields."""
    values = {name: getattr(instance, name) for name in plain_fields(type(instance))}
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def assign(instance: models.Model, table: Table, others: Collection[str] = ()) -> None:
    """Set the fields that the table names. `others` are the keys that the caller reads itself."""
    fields = plain_fields(type(instance))
    for key, value in table.items():
        if key not in fields and key not in others:
            close = get_close_matches(key.lower(), [*fields, *others], 1)
            raise InputError(
                f"Unknown key {quoted(key)}." + (f" Is it {close[0]}?" if close else "")
            )
        if key in fields and key not in others:
            setattr(instance, key, _converted(fields[key], value))


def _converted(field: models.Field[Any, Any], value: Any) -> Any:
    """A key's value as its field takes it, or a refusal if it has another type."""
    if isinstance(field, models.JSONField):
        if isinstance(field.get_default(), list):
            return texts({field.name: value}, field.name)
        held, example = _TABLE_OF.get(field.name, ((str,), 'texts, as in { key = "text" }'))
        if not isinstance(value, dict) or not all(type(each) in held for each in value.values()):
            raise InputError(f"{field.name} must be a table of {example}.")
        return value
    types, expected = next(rest for kind, *rest in _TYPES if isinstance(field, kind))
    if type(value) not in types or "\0" in str(value):
        raise InputError(f"{field.name} must be {expected}.")
    if type(value) is date:
        clock = time.min if field.name == "opens" else time(23, 59, 59)
        return datetime.combine(value, clock, ANYWHERE_ON_EARTH)
    if isinstance(value, datetime) and value.tzinfo is None:
        raise InputError(
            f"{field.name} needs a time zone: end it with Z for UTC or -12:00 for AoE."
        )
    return value


def texts(table: Table, key: str) -> list[str]:
    """A key's list of texts. One text stands for a list of one."""
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(type(each) in (str, int) and "\0" not in str(each) for each in values):
        raise InputError(f"{key} must be a list of texts in quotation marks.")
    return list(map(str, values))


def text(table: Table, key: str, required: bool = False) -> str:
    """A key's text; empty if it is left out."""
    if not isinstance(table.get(key, ""), str) or (required and not table.get(key)):
        raise InputError(f"{key} must be given, as text in quotation marks.")
    return "".join(texts(table, key))


def tables(table: Table, key: str) -> list[Table]:
    """The tables that start with [[key]]."""
    listed = table.get(key, [])
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise InputError(f"Start each of the {key} with [[{key}]].")
    slugs = [entry["slug"] for entry in listed if isinstance(entry.get("slug"), str)]
    if len(set(slugs)) < len(slugs):
        raise InputError(f"Two {key} have the same slug.")
    return listed


@contextmanager
def validation_explained() -> Iterator[None]:
    """Turn Django's `ValidationError` into an `InputError` that names the keys."""
    try:
        yield
    except ValidationError as error:
        problems = [f"{key}: {' '.join(messages)}" for key, messages in error.message_dict.items()]
        raise InputError(" ".join(problems)) from None


def validate(instance: models.Model) -> None:
    """Refuse a row whose fields the admin would refuse. Its links are not checked."""
    links = [
        field.name for field in instance._meta.fields if field.is_relation or not field.editable
    ]
    for field in instance._meta.fields:
        known = [key for key, _ in field.flatchoices] if field.editable else []
        if known and getattr(instance, field.name) not in ("", None, *known):
            raise InputError(f"{field.name} must be one of {', '.join(map(str, known))}.")
    with validation_explained():
        instance.full_clean(exclude=links, validate_unique=False, validate_constraints=False)
