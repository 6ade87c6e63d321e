"""How people type metrics and labels: `f1:label=per:title,accuracy`.

A value may be put in double quotes, with its own quotes doubled as in CSV. It then holds anything.
"""

import re
from collections.abc import Container, Iterable

_QUOTED = r'"(?:[^"]|"")*+"'
_NEXT_OPTION = r":\s*+[A-Za-z_][\w-]*+\s*+="
_OPTION = re.compile(
    rf":([^:=]*+)(?:=\s*+(?:({_QUOTED})\s*+(?=:|\Z)|((?:(?!{_NEXT_OPTION}).)*+)))?", re.DOTALL
)
# Up to the next comma or line end, but for those in a quoted value.
_METRIC = re.compile(rf"(?:=[ \t]*+{_QUOTED}(?=\s*+(?:[:,]|$))|[^,\n])*+", re.MULTILINE)
_LABEL = re.compile(
    rf"[ \t]*+({_QUOTED})[ \t\r]*+(?=,|$)|((?:\([^()\n]*+\)|\[[^\[\]\n]*+\]|[^,\n])++)",
    re.MULTILINE,
)


def metric_name(spec: str) -> str:
    return spec.partition(":")[0].strip().lower()


def typed_options(spec: str) -> list[tuple[str, str | None]]:
    """Each key with its value, or None if it has none. A value ends before the next `:key=`."""
    options: list[tuple[str, str | None]] = []
    for option in _OPTION.finditer(spec):
        key, quoted, bare = option.groups()
        if quoted:
            options.append((key.strip(), _unquoted(quoted)))
        else:
            options.append((key.strip(), None if bare is None else bare.strip()))
    return options


def join_spec(name: str, options: Iterable[tuple[str, str]]) -> str:
    """The text in which `typed_options` finds these options, after any that `name` has."""
    return name + "".join(
        f":{key}={in_quotes(value) if set(value) & set(',="') else value}" for key, value in options
    )


def split_specs(text: str, names: Container[str]) -> list[str]:
    """Metrics between commas or line ends. A comma in a label stays, unless a name follows it."""
    specs: list[str] = []
    at, is_in_label = 0, False
    while at <= len(text):
        match = _METRIC.match(text, at)
        assert match
        part = match[0]
        at = match.end() + 1
        goes_on = is_in_label and (
            specs[-1].endswith("label=") or (part.strip() and metric_name(part) not in names)
        )
        if goes_on:
            specs[-1] += f",{part}"
        else:
            specs.append(part)
        options = list(_OPTION.finditer(part)) if "=" in part else []
        if options:
            key, quoted, _ = options[-1].groups()
            is_in_label = key.strip() == "label" and not quoted
        else:
            is_in_label = bool(goes_on)
        is_in_label &= text[match.end() : at] == ","
    return [spec.strip() for spec in specs if spec.strip()]


def split_labels(text: str) -> list[str]:
    """Labels between commas or line ends. A comma in quotes or in brackets is part of its label."""
    labels = (_unquoted(each[1]) if each[1] else each[2].strip() for each in _LABEL.finditer(text))
    return [label for label in labels if label]


def join_labels(labels: Iterable[str], separator: str = ", ") -> str:
    """The text that `split_labels` reads as these labels."""
    return separator.join(in_quotes(label) if _needs_quotes(label) else label for label in labels)


def _needs_quotes(label: str) -> bool:
    # An open bracket or quote might be closed by a later label.
    return '"' in label or split_labels(f"{label},)]") != [label, ")]"]


def in_quotes(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _unquoted(value: str) -> str:
    return value[1:-1].replace('""', '"')
