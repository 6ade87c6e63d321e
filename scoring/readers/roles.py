"""Which columns of a table hold its references or its output.

`free` are the columns that have no other role yet.
"""

from collections.abc import Collection

from scoring.errors import InputError
from scoring.readers import headings
from scoring.readers.headings import simplified
from scoring.readers.label_sets import holds_marks
from scoring.readers.numbers import is_fraction
from scoring.readers.options import AS_PLAIN, Purpose, option
from scoring.readers.sheets import Sheet


def subset_columns(sheet: Sheet, free: Collection[int]) -> dict[str, int]:
    """The columns that give subsets or documents, by the name that these get."""
    found: dict[str, int] = {}
    for name in (*headings.SUBSETS, *headings.DOCUMENTS):
        if (at := sheet.find([name])) is not None and at in free and len(free) > len(found) + 1:
            found["document" if name in headings.DOCUMENTS else name] = at
    return found


def reference_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The only column beside the source, the only one with a usual heading, or the 0/1 columns."""
    free = _without(sheet, free, headings.SOURCES if purpose.is_text else headings.TEXTS)
    if len(free) == 1:
        return free
    usual = [*headings.GOLD, *(headings.GOLD_TEXTS if purpose.is_text else headings.GOLD_LABELS)]
    found = _having(sheet, free, [*usual, "score"] if purpose.is_numeric else usual)
    marked = _marked(sheet, free) if purpose.kind == "multilabel" else []
    if marked and not found:
        return marked
    if len(found) == 1 and not marked:
        return found
    raise _unclear(sheet, free, purpose)


def output_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The named column, the only one that is no input, the 0/1 columns, or the prediction."""
    if named := purpose.options.column("output"):
        return [_named_output(sheet, free, named)]
    labels = purpose.expected.headings.values if purpose.kind == "multilabel" else ()
    if len(labels) > 1 and _having(sheet, free, list(map(simplified, labels))):
        return [sheet.required(label, "label") for label in labels]
    free = _without_inputs(sheet, free, purpose)
    if len(free) == 1:
        return free
    if purpose.kind == "multilabel" and (marked := _marked(sheet, free)):
        return marked
    if len(found := _predictions(sheet, free, purpose)) == 1:
        return found
    raise _unclear(sheet, free, purpose)


def _named_output(sheet: Sheet, free: list[int], name: str) -> int:
    """A table like the template is read too, whatever column the task names."""
    if (at := sheet.named(name)) is not None and at in free:
        return at
    like_the_template = _having(sheet, free, ["prediction"]) if sheet.header else free
    return like_the_template[0] if len(like_the_template) == 1 else sheet.required(name, "output")


def _without_inputs(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """Leaves out what an output may carry along: the test set's inputs, or a decoder's scores."""
    if not sheet.header:
        has_scores = purpose.is_text and all(map(is_fraction, sheet.sample(free[0])))
        return free[1:] if has_scores and len(free) > 1 else free
    gold = purpose.expected.headings
    answers = {*headings.PREDICTIONS, *(headings.OUTPUT_TEXTS if purpose.is_text else ())}
    # Beside no better heading, `text` may be the output itself.
    is_text_an_input = not purpose.is_text or _having(sheet, free, [*answers, *headings.GOLD_TEXTS])
    inputs = {
        *map(simplified, gold.others),
        *(headings.TEXTS if is_text_an_input else headings.SOURCES),
    }
    return _without(sheet, free, inputs - answers - set(map(simplified, gold.values)))


def _predictions(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The columns whose headings say that they are the output, and that are not the gold's."""
    gold = purpose.expected.headings
    free = _without(sheet, free, [*map(simplified, gold.values), *headings.GOLD])
    names = set(headings.PREDICTIONS)
    if purpose.kind == "detection":
        names.update(headings.SCORES)
    elif purpose.is_text and len(free) == 1:
        names.update(set(headings.OUTPUT_TEXTS) - set(map(simplified, gold.others)))
    return _having(sheet, free, names)


def _having(sheet: Sheet, columns: list[int], names: Collection[str]) -> list[int]:
    return [at for at in columns if sheet.header and simplified(sheet.header[at]) in names]


def _without(sheet: Sheet, columns: list[int], names: Collection[str]) -> list[int]:
    """The columns with other headings, or all of them if none would be left."""
    unwanted = _having(sheet, columns, names)
    return [at for at in columns if at not in unwanted] or columns


def _marked(sheet: Sheet, columns: list[int]) -> list[int]:
    """The 0/1 columns, if there are several."""
    marked = [at for at in columns if holds_marks(sheet.sample(at))]
    return marked if len(marked) > 1 else []


def _unclear(sheet: Sheet, columns: list[int], purpose: Purpose) -> InputError:
    role, by = purpose.role, "HEADING" if sheet.header else "NUMBER"
    advice = [f"Name one with {option(f'--column {role}={by}', f'{role} column')}."]
    if role == "output":
        advice.append("Or keep just one, or call it prediction.")
    elif purpose.is_text:
        advice.append("Name each, if there are several references.")
    if purpose.kind == "classification" and _marked(sheet, columns):
        advice.append(f"If each 0/1 column is a label, use {option('--multilabel', 'kind')}.")
    if purpose.is_text and not sheet.header:
        advice.append(f"If the separators are part of the text, use {AS_PLAIN}.")
    return InputError(
        f"As {sheet.format}, it has several columns that may hold the {role}:"
        f" {sheet.listed(columns)}. {' '.join(advice)}"
    )
