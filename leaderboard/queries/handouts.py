"""What participants get of a task's source, and what its organizers should know about that."""

from leaderboard.queries.testsets import Materials
from scoring.readers.files import File
from scoring.readers.giveaways import follows_order
from scoring.readers.public import offered_columns, safe_columns
from scoring.reports import handouts


def _offered(loaded: Materials) -> list[str]:
    return offered_columns(loaded.test_set, loaded.spec["source_columns"])


def has_source(loaded: Materials) -> bool:
    """Whether there is one to download. A table may have no column to hand out."""
    test_set = loaded.test_set
    return bool(_offered(loaded)) if test_set.source_columns else test_set.source is not None


def source_file(loaded: Materials) -> File:
    is_unchanged = loaded.public_order is None and not loaded.spec["source_columns"]
    if loaded.test_set.source_is_alone and is_unchanged:
        original = loaded.files("source")[0]
        return File(f"source{original.extension}", original.data)
    return handouts.source_file(loaded.public.test_set, _offered(loaded))


def handout_warnings(loaded: Materials) -> list[str]:
    test_set, found = loaded.public.test_set, []
    if follows_order(test_set.references[0], test_set.kind):
        found.append(
            "In the order that participants get, equal labels stand together, which gives them"
            " away. Shuffle the items, and give them new ids."
        )
    offered = _offered(loaded)
    held_back = [name for name in safe_columns(test_set) if name not in offered]
    is_unasked = not (loaded.spec["source_columns"] or test_set.options.column("source"))
    if held_back and is_unasked and test_set.source is not None:
        found.append(
            "The source file may also hold the gold, so participants do not get its columns"
            f" {', '.join(held_back)}. Name all that they need as the task's source columns."
        )
    return found
