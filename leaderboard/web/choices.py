"""Links that filter a page."""

from collections.abc import Iterable
from typing import NamedTuple

from django.http import HttpRequest


class Choice(NamedTuple):
    title: str
    query: str
    is_current: bool


def choices(
    request: HttpRequest, name: str, options: Iterable[tuple[str, str]], current: str
) -> list[Choice]:
    """Make a link for each (value, title) that sets the parameter `name`, if there are several."""
    links = []
    for value, title in options:
        query = request.GET.copy()
        query.pop("page", None)
        query.setlist(name, [value] if value else [])
        links.append(Choice(title, f"?{query.urlencode()}", value == current))
    return links if len(links) > 1 else []
