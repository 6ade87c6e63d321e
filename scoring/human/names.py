"""Which submission a judged system is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable


def match_names(judged: Iterable[str], submitted: Collection[str]) -> dict[str, str | None]:
    """Exactly, or else without a trailing `.N`. Two names that would share one get none."""
    names = list(judged)
    shortened = {name: name if name in submitted else re.sub(r"\.\d+$", "", name) for name in names}
    claims = Counter(shortened.values())
    return {
        name: short if short in submitted and (short == name or claims[short] == 1) else None
        for name, short in shortened.items()
    }
