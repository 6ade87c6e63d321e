"""Every route of the site, with its parameters filled in."""

import re
from itertools import product

from django.urls import URLResolver, get_resolver

from leaderboard.exchange.tables import CAMPAIGN_TABLES, TASK_TABLES

_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
_NAMES = {
    "/tasks/<task>/tables/": list(TASK_TABLES),
    "/tasks/<task>/files/": ["source", "template", "reference-A"],
    "/pairs/": ["resampled", "segments"],
    "/results/": ["1"],
    "<campaign>/tables/": list(CAMPAIGN_TABLES),
    "<key>/tables/": ["part-1", "segments"],
    "<key>/files/": ["upload", "output"],
    "<key>/<name>.svg": ["segments-1"],
}


def routes(resolver=None, prefix="/"):
    """As in /campaigns/<campaign>/."""
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern).strip("^$")
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield _PARAMETER.sub(lambda found: f"<{found[1] or found[2]}>", route)


def addresses(route, values, rows):
    """`rows` has an id for each model of the admin. An unknown parameter is a KeyError."""
    choices = {}
    for name in re.findall(r"<(\w+)>", route):
        if name == "name":
            choices[name] = next(names for part, names in _NAMES.items() if part in route)
        elif name in ("pk", "id", "object_id"):
            choices[name] = [rows[route.split("/")[3]]]
        else:
            choices[name] = values[name]
    for chosen in product(*choices.values()):
        address = route
        for name, value in zip(choices, chosen, strict=True):
            address = address.replace(f"<{name}>", str(value))
        yield address
