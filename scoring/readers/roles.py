"""Which columns of a table hold its ids, and which its references or outputs."""

from collections.abc import Collection, Sequence

from scoring.errors import InputError
from scoring.readers import headings
from scoring.readers.headings import ends_in_id, simplified
from scoring.readers.label_sets import holds_marks
from scoring.readers.numbers import NUMBER, whole_number
from scoring.readers.options import NO_COLUMN, Purpose, option
from scoring.readers.sheets import Sheet

# The rules look at this many cells of a column.
_SAMPLE = 1000


def index_column(sheet: Sheet) -> int | None:
    """The row numbers or names that pandas and R put first, without a heading."""
    is_index = sheet.header and len(sheet.header) > 1 and not simplified(sheet.header[0])
    return 0 if is_index else None


def id_column(sheet: Sheet, purpose: Purpose) -> int | None:
    named, expected = purpose.options.column("id"), purpose.expected
    if named == NO_COLUMN and named not in sheet.headings and purpose.role != "output":
        return None
    if named and purpose.role == "reference":
        return sheet.required(named, "id")
    if len(sheet.columns) == 1:
        return None
    own = (sheet.named(name) for name in purpose.options.columns.get(purpose.role, ()))
    taken = {at for at in own if purpose.role != "output"} | {index_column(sheet)}
    free = [at for at in range(len(sheet.columns)) if at not in taken]
    names = dict(enumerate(map(simplified, sheet.header or ())))
    ending_in_id = [
        at
        for at in free
        if sheet.header and ends_in_id(sheet.header[at]) and _differ(sheet.columns[at])
    ]
    is_first_free = bool(free) and free[0] == (index_column(sheet) is not None)
    choices = (
        sheet.find([simplified(expected.headings.id)] if expected.headings.id else []),
        sheet.find(["id"]),
        next((at for at in free if expected.has_ids(sheet.columns[at][:_SAMPLE])), None),
        ending_in_id[0] if len(ending_in_id) == 1 else None,
        sheet.find(headings.IDS),
        free[0]
        if is_first_free
        and len(free) > (purpose.role == "output" or len(taken - {None, 0}) == 0)
        and names.get(free[0]) not in (*headings.USUAL, *headings.SUBSETS, *headings.DOCUMENTS)
        and look_like_ids(sheet.columns[free[0]][:_SAMPLE], purpose)
        else None,
    )
    return next((at for at in choices if at in free), index_column(sheet))


def look_like_ids(values: Sequence[str], purpose: Purpose) -> bool:
    """Whether they mostly differ, and are single words but no fractions.

    Beside text they also need a digit, since a list of words has all the rest.
    """
    if not _differ(values) or any(
        len(value.split()) > 1 or _is_fraction(value) for value in values
    ):
        return False
    if purpose.kind == "multilabel" and holds_marks(values):
        return False
    with_digits = sum(any(map(str.isdecimal, value[:100])) for value in values)
    return not purpose.is_text or 2 * with_digits > len(values)


def _differ(values: Sequence[str]) -> bool:
    """Mostly, so that an id which is repeated by mistake is then named as such."""
    sample = values[:_SAMPLE]
    return 2 * len(set(sample)) > len(sample)


def _is_fraction(value: str) -> bool:
    return bool(NUMBER.fullmatch(value)) and not whole_number(value).isdecimal()


def subset_columns(sheet: Sheet, free: Collection[int]) -> dict[str, int]:
    """The columns that give subsets or documents, by the name that these get."""
    found: dict[str, int] = {}
    for name in (*headings.SUBSETS, *headings.DOCUMENTS):
        if (at := sheet.find([name])) is not None and at in free and len(free) > len(found) + 1:
            found["document" if name in headings.DOCUMENTS else name] = at
    return found


def reference_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The named ones, the only one that is not the source, or the only one with a usual heading."""
    usual = [*headings.GOLD, *(headings.GOLD_TEXTS if purpose.is_text else headings.GOLD_LABELS)]
    usual += ["score"] if purpose.is_numeric else []
    free = _without(sheet, free, headings.SOURCES if purpose.is_text else headings.TEXTS)
    found = _having(sheet, free, usual)
    if marked := _marked(sheet, free, purpose):
        found = [] if found else marked
        return found or _refuse_unclear(sheet, free, purpose)
    if len(free) == 1 or len(found) == 1:
        return found or free
    return _refuse_unclear(sheet, free, purpose)


def output_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The named one, the only one that is no input, or the one that is called the prediction."""
    gold = purpose.expected.headings
    if named := purpose.options.column("output"):
        # The template has to be read, whatever column the task names.
        found = [at for at in [sheet.named(named)] if at is not None and at in free]
        found = found or _having(sheet, free, ["prediction"]) or (free if not sheet.header else [])
        return found if len(found) == 1 else [sheet.required(named, "output")]
    as_gold = [simplified(name) for name in gold.values]
    if purpose.kind == "multilabel" and len(as_gold) > 1 and _having(sheet, free, as_gold):
        return [sheet.required(name, "label") for name in gold.values]

    answers = [*headings.PREDICTIONS, *(headings.OUTPUT_TEXTS if purpose.is_text else ())]
    inputs = {*map(simplified, gold.others), *headings.SOURCES}
    if not purpose.is_text or _having(sheet, free, [*answers, *headings.GOLD_TEXTS]):
        inputs.update(headings.TEXTS)
    free = _without(sheet, free, inputs - {*answers, *as_gold})
    if purpose.is_text and not sheet.header and len(free) > 1:
        # A decoder may print its score before each translation.
        free = free[1:] if all(map(_is_fraction, sheet.columns[free[0]][:_SAMPLE])) else free
    if len(free) == 1:
        return free
    if marked := _marked(sheet, free, purpose):
        return marked
    certain = [*headings.PREDICTIONS, *(headings.SCORES if purpose.kind == "detection" else ())]
    found = _having(sheet, free, set(certain) - set(as_gold))
    if not found:
        # Beside nothing but the gold's own columns, a less certain heading will do.
        rest = _without(sheet, free, [*as_gold, *headings.GOLD])
        found = _having(sheet, rest, set(answers) - inputs) if len(rest) == 1 else []
    return found if len(found) == 1 else _refuse_unclear(sheet, free, purpose)


def _having(sheet: Sheet, columns: list[int], names: Collection[str]) -> list[int]:
    return [at for at in columns if sheet.header and simplified(sheet.header[at]) in names]


def _without(sheet: Sheet, columns: list[int], names: Collection[str]) -> list[int]:
    """The columns with other headings, or all of them if none would be left."""
    unwanted = _having(sheet, columns, names)
    return [at for at in columns if at not in unwanted] or columns


def _marked(sheet: Sheet, columns: list[int], purpose: Purpose) -> list[int]:
    """For label sets: the 0/1 columns, if there are several."""
    if purpose.kind != "multilabel":
        return []
    marked = [at for at in columns if holds_marks(sheet.columns[at])]
    return marked if len(marked) > 1 else []


def _refuse_unclear(sheet: Sheet, columns: list[int], purpose: Purpose) -> list[int]:
    role = purpose.role
    fix = f"Name one with {option(f'--column {role}=HEADING', f'{role} column')}"
    if role == "output":
        fix = f"Keep just one, or call it prediction. Or n{fix[1:]}"
    if not sheet.header:
        fix += ", by its number"
    if purpose.kind == "classification" and sum(holds_marks(sheet.columns[x]) for x in columns) > 1:
        fix += f". If each 0/1 column is a label, use {option('--multilabel', 'kind')}"
    elif purpose.is_text and not sheet.header:
        fix += (
            f"{'; repeat it for several references' if role == 'reference' else ''}. If the"
            f" separators are part of the text, use {option('--input-format plain', 'format')}"
        )
    raise InputError(
        f"As {sheet.format}, it has several columns that may hold the {role}:"
        f" {sheet.listed(columns)}. {fix}."
    )
