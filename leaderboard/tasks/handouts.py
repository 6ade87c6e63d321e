"""What participants get of a task's source, and what its organizers should know about that."""

from django.conf import settings

from leaderboard.tasks.loading import LoadedVersion
from scoring.readers.files import File, single
from scoring.readers.giveaways import follows_order, ids_spell_labels
from scoring.readers.headings import TEXTS, simplified
from scoring.readers.public import can_go_out_as_it_is, offered_columns, safe_columns
from scoring.reports import handouts


def _offered(loaded: LoadedVersion) -> list[str]:
    return offered_columns(loaded.test_set, loaded.spec["source_columns"])


def has_source(loaded: LoadedVersion) -> bool:
    """Whether there is a source to download. A table may have no column to hand out."""
    test_set = loaded.test_set
    return bool(_offered(loaded)) if test_set.source_columns else test_set.source is not None


def source_file(loaded: LoadedVersion) -> File:
    """The organizer's own file if that is safe, and else one written from what was read."""
    is_unchanged = loaded.public_order is None and not loaded.spec["source_columns"]
    if is_unchanged:
        for stored in loaded.files("source"):
            # An archive may have hidden files beside the one that was read.
            original = single(stored, settings.LIMITS)
            if can_go_out_as_it_is(original, loaded.test_set):
                return File(f"source{original.extension}", original.data)
    return handouts.source_file(loaded.public.test_set, _offered(loaded))


def handout_warnings(loaded: LoadedVersion) -> list[str]:
    """Tell organizers where the downloads give the gold away, or hold something back."""
    test_set = loaded.public.test_set
    warnings = []
    if test_set.references and follows_order(test_set.references[0], test_set.kind):
        warnings.append(
            "In the order that participants get, equal labels stand together, which gives them"
            " away. Shuffle the items, and give them new ids."
        )
    return warnings + _spelling_warnings(loaded) + _held_back_warnings(loaded)


def _spelling_warnings(loaded: LoadedVersion) -> list[str]:
    """Warn of ids, or other columns of single words such as file names, that spell the labels."""
    test_set = loaded.test_set
    warnings = []
    if test_set.kind in ("translation", "regression"):
        return []
    gold = test_set.references[0]
    if test_set.item_ids and ids_spell_labels(test_set.item_ids, gold):
        warnings.append(
            "The ids give the labels away, and participants get them in the template. Give the"
            " items new ids, or set the id column to None."
        )
    for name in _offered(loaded):
        cells = test_set.layout.scored_only(test_set.source_columns[name])
        if not any(" " in cell for cell in cells) and ids_spell_labels(cells, gold):
            warnings.append(
                f"The column {name} gives the labels away. Pick only the other columns."
            )
    return warnings


def _held_back_warnings(loaded: LoadedVersion) -> list[str]:
    test_set = loaded.test_set
    offered = _offered(loaded)
    if loaded.spec["source_columns"] or test_set.options.column("source"):
        return []
    advice = "Pick all that they need as the task's columns to download."
    if test_set.source is None:
        texts = ", ".join(name for name in safe_columns(test_set) if simplified(name) in TEXTS)
        problem = f"Participants get no source, though the references have the column {texts}."
        return [f"{problem} {advice}"] if texts else []
    held_back = ", ".join(name for name in safe_columns(test_set) if name not in offered)
    problem = "The source file may also hold the gold, so participants do not get its columns"
    return [f"{problem} {held_back}. {advice}"] if held_back else []
