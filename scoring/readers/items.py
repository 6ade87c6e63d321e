"""From a table's columns to the items that they hold: texts, labels or numbers, and their ids."""

from itertools import repeat

from scoring.errors import InputError, quoted, refuse
from scoring.readers import roles
from scoring.readers.content import Content, Key, Part
from scoring.readers.giveaways import is_named_like_gold
from scoring.readers.headings import IDS, simplified
from scoring.readers.ids import id_column, index_column
from scoring.readers.label_sets import from_marks
from scoring.readers.numbers import whole_number, with_decimal_points
from scoring.readers.options import GoldHeadings, Purpose, option
from scoring.readers.reading import Reading
from scoring.readers.sheets import ONE_COLUMN, Sheet


def read_items(sheet: Sheet, purpose: Purpose) -> Content:
    sheet = _with_first_row_settled(sheet, purpose)
    if len(sheet.columns) == 1 and (purpose.role == "output" or purpose.kind == "multilabel"):
        sheet = sheet.with_empty_rows()
    id_at = id_column(sheet, purpose)
    index_at = index_column(sheet)
    free = [at for at in range(len(sheet.columns)) if at not in (id_at, index_at)]
    if not free or (len(sheet.columns) == 1 and simplified(sheet.headings[0]) == IDS[0]):
        raise InputError("Its only column is that of the ids. Add the one with the values.")
    keys = None if id_at is None else _keys(sheet, id_at)
    content = Content("table", numbered=id_at is not None and id_at == index_at)
    content.has_exact_rows = sheet.format != ONE_COLUMN
    content.first_rows = sheet.first_rows()
    read = {"source": _read_source, "reference": _read_references, "output": _read_output}
    used = read[purpose.role](content, sheet, free, purpose)
    for part in content.parts:
        part.keys = keys
    id_heading = sheet.headings[id_at] if id_at is not None and sheet.header else ""
    values = [sheet.headings[at] for at in used.get("reference", ()) if sheet.header]
    # A column that is left empty is there for outputs to fill.
    inputs = [heading for heading, cells in content.columns.items() if any(cells)]
    content.headings = GoldHeadings(id_heading, values, inputs)
    used = used if id_at is None else {"id": [id_at], **used}
    content.reading = Reading(
        format=sheet.format,
        columns={
            role: [sheet.headings[at] for at in positions] for role, positions in used.items()
        },
        left_out=sheet.left_out,
    )
    return content


def _with_first_row_settled(sheet: Sheet, purpose: Purpose) -> Sheet:
    """Decide whether an unclear first row is a header, by the number of references.

    In the references themselves, the user must say.
    """
    if not sheet.is_first_row_unclear:
        return sheet
    if purpose.role == "reference":
        raise InputError(
            f"Its line {sheet.lines[0]} may be a header or an item. Say which with"
            f" {option('--header or --no-header', 'first row')}."
        )
    # In a single column of text, a line too many may as well be a broken one.
    can_tell = len(sheet.columns) > 1 or purpose.has_single_values
    has_one_more = len(sheet.lines) == purpose.expected.length + 1
    return sheet.with_first_row_as_header() if can_tell and has_one_more else sheet


def _keys(sheet: Sheet, id_at: int) -> list[Key]:
    ids = sheet.columns[id_at]
    if "" in ids:
        numbered = zip(sheet.lines, ids, strict=True)
        refuse(
            (f"line {line} has no id" for line, key in numbered if not key), "Give each row one."
        )
    names = map(whole_number, ids) if ".0" in "".join(ids) else ids
    return list(zip(repeat(""), names))


def _read_source(
    content: Content, sheet: Sheet, free: list[int], purpose: Purpose
) -> dict[str, list[int]]:
    content.columns = _by_heading(sheet, free)
    if named := purpose.options.column("source"):
        shown = [sheet.required(named, "source")]
    else:
        shown = [at for at in free if not is_named_like_gold(sheet.headings[at])]
    lines = ["\t".join(cells) for cells in zip(*(sheet.columns[at] for at in shown), strict=True)]
    content.parts.append(Part("source", lines=lines or [""] * len(sheet.lines)))
    # A column without a heading among others that have one may be anything.
    is_unnamed = not all((sheet.header or ())[1:])
    # One that is empty, or has a placeholder throughout, holds nothing.
    hidden = (sheet.columns[at] for at in free if at not in shown)
    content.may_hold_gold = is_unnamed or any(len(set(cells)) > 1 for cells in hidden)
    return {"source": shown} if shown else {}


def _read_references(
    content: Content, sheet: Sheet, free: list[int], purpose: Purpose
) -> dict[str, list[int]]:
    options, used = purpose.options, {}
    # The source column may lie in a file of its own instead.
    source_at = sheet.named(options.column("source"))
    named = options.columns.get("reference", ())
    values = [sheet.required(name, "reference") for name in named]
    if len(set(values) & set(free)) < len(values):
        raise InputError("A column can have only one role. Name another as the id or reference.")
    if source_at is not None and source_at in free and source_at not in values:
        used["source"] = [source_at]
    rest = [at for at in free if at not in used.get("source", ())] or free
    values = used["reference"] = values or roles.reference_columns(sheet, rest, purpose)

    subsets = roles.subset_columns(sheet, [at for at in rest if at not in values])
    content.subsets = {name: sheet.columns[at] for name, at in subsets.items()}
    content.columns = _by_heading(sheet, [at for at in free if at not in values])
    if purpose.kind == "multilabel" and len(values) > 1:
        content.labels = _labels(sheet, values)
        content.parts.append(Part("reference", lines=_values(sheet, values, purpose)))
    else:
        for at in values:
            name = sheet.headings[at] if sheet.header and len(values) > 1 else ""
            content.parts.append(Part("reference", name, lines=_values(sheet, [at], purpose)))
    content.parts += [Part("source", lines=sheet.columns[at]) for at in used.get("source", ())]
    return used


def _read_output(
    content: Content, sheet: Sheet, free: list[int], purpose: Purpose
) -> dict[str, list[int]]:
    values = roles.output_columns(sheet, free, purpose)
    content.columns = _by_heading(
        sheet, [at for at in range(len(sheet.columns)) if at not in values]
    )
    content.parts.append(Part("output", lines=_values(sheet, values, purpose)))
    return {"output": values}


def _by_heading(sheet: Sheet, columns: list[int]) -> dict[str, list[str]]:
    return {sheet.headings[at]: sheet.columns[at] for at in columns}


def _labels(sheet: Sheet, columns: list[int]) -> list[str]:
    """What each 0/1 column stands for: its heading, or else its place among them."""
    places = range(1, len(columns) + 1)
    return [sheet.headings[at] for at in columns] if sheet.header else list(map(str, places))


def _values(sheet: Sheet, columns: list[int], purpose: Purpose) -> list[str]:
    if len(columns) > 1:
        marks = [sheet.columns[at] for at in columns]
        return from_marks(_labels(sheet, columns), marks, sheet.lines)
    heading, values = sheet.headings[columns[0]], sheet.columns[columns[0]]
    if heading in sheet.nested:
        raise InputError(
            f"Its key {quoted(heading)} holds a list or an object, not one value. For sets of"
            f" labels or a tag for each word, use {option('--multilabel or --tags', 'kind')}."
        )
    if sheet.format == ONE_COLUMN and purpose.role == "reference" and purpose.has_single_values:
        values = [value for value in values if value.strip()]
    if purpose.is_numeric:
        return with_decimal_points(values, sheet.has_semicolons)
    return values
