"""How a file was read, to be shown to whoever supplied it."""

from dataclasses import dataclass, field

from scoring.errors import quoted


@dataclass(frozen=True)
class Reading:
    """How one file was read. It tells only what the file holds, so its sender may see it all."""

    file: str = ""
    format: str = ""
    items: int = 0
    # By role, the headings of the columns that were used.
    columns: dict[str, list[str]] = field(default_factory=dict)
    # How many rows were left out, by what they are.
    left_out: dict[str, int] = field(default_factory=dict)
    # How its items found their places in the test set, as in "by id".
    joined: str = ""
    first_id: str = ""
    first_item: str | None = None

    def details(self) -> dict[str, str]:
        """Each fact in words, under its name."""
        first = "" if self.first_item is None else quoted(self.first_item, 80)
        facts = {
            "format": f"{self.format}, {self.items:,} item{'' if self.items == 1 else 's'}",
            "columns": ", ".join(
                f"{role} from {_listed(names)}" for role, names in self.columns.items()
            ),
            "left out": ", ".join(f"{what} ({count:,})" for what, count in self.left_out.items()),
            "joined": self.joined,
            "first item": f"{self.first_id}: {first}" if first and self.first_id else first,
        }
        return {name: text for name, text in facts.items() if text}

    def __str__(self) -> str:
        details = self.details()
        parts = [details.pop("format"), *(f"{name}: {text}" for name, text in details.items())]
        return f"{self.file} as {'; '.join(parts)}"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return " + ".join(map(quoted, names[:5])) + more
