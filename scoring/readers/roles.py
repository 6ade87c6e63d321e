"""Which columns of a table hold its references or its output.

`free` are the columns that have no other role yet.
"""

import re
from collections.abc import Collection

from scoring.errors import InputError, quoted
from scoring.readers import headings
from scoring.readers.headings import simplified
from scoring.readers.ids import mostly_differ
from scoring.readers.label_sets import holds_marks
from scoring.readers.numbers import is_fraction
from scoring.readers.options import AS_PLAIN, Purpose, option
from scoring.readers.sheets import Sheet

_NAMES_AN_OUTPUT = re.compile("pred|output|hyp|translat|target|label|answer", re.IGNORECASE)


def subset_columns(sheet: Sheet, free: Collection[int]) -> dict[str, int]:
    """The columns that give subsets or documents, by the name that these get."""
    by_name: dict[str, int] = {}
    for name in headings.GROUPS:
        if (at := sheet.find([name])) is not None and at in free:
            by_name["document" if name in headings.DOCUMENTS else name] = at
    return by_name


def reference_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The only column beside the source, the only one with a usual heading, or the 0/1 columns."""
    usual = [*headings.GOLD, *(headings.GOLD_TEXTS if purpose.is_text else headings.GOLD_LABELS)]
    with_usual_heading = _having(sheet, free, [*usual, "score"] if purpose.is_numeric else usual)
    if purpose.kind == "multilabel" and (marked := _marked(sheet, free)):
        if with_usual_heading or _having(sheet, marked, headings.GROUPS):
            raise _unclear(sheet, sorted({*with_usual_heading, *marked}), purpose)
        return marked
    if len(with_usual_heading) == 1:
        return with_usual_heading
    free = _without(sheet, free, headings.SOURCES if purpose.is_text else headings.TEXTS)
    others = _without(sheet, free, headings.GROUPS)
    # In `id, utterance, domain`, the utterances are unlikely labels.
    is_unlikely = purpose.kind == "classification" and mostly_differ(sheet.sample(others[0]))
    if len(free) == 1 or (len(others) == 1 and not is_unlikely):
        return others
    raise _unclear(sheet, free if len(others) == 1 else others, purpose)


def output_columns(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The named column, the only one that is no input, the 0/1 columns, or the prediction."""
    if purpose.options.column("output"):
        return [_named_output(sheet, free, purpose)]
    labels = purpose.expected.headings.values if purpose.kind == "multilabel" else ()
    if len(labels) > 1 and _having(sheet, free, list(map(simplified, labels))):
        return [sheet.required(label, "label") for label in labels]
    free = _without_inputs(sheet, free, purpose)
    if len(free) == 1:
        return free
    if purpose.kind == "multilabel" and (marked := _marked(sheet, free)):
        return marked
    if len(predictions := _predictions(sheet, free, purpose)) == 1:
        return predictions
    raise _unclear(sheet, free, purpose)


def _named_output(sheet: Sheet, free: list[int], purpose: Purpose) -> int:
    """The column that the task names as the output, or else that of a table like the template."""
    name = purpose.options.column("output")
    if (at := sheet.named(name)) is not None and at in free:
        return at
    free = _without_inputs(sheet, free, purpose)
    is_template = len(free) == 1 and (not sheet.header or _having(sheet, free, ["prediction"]))
    if is_template:
        return free[0]
    sheet.required(name, "output")
    raise InputError(f"Its column {quoted(name)} holds the ids. Name another as the output.")


def _without_inputs(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The columns without what an output may carry along: inputs, empty ones, decoder scores."""
    if not sheet.header:
        has_scores = purpose.is_text and all(map(is_fraction, sheet.sample(free[0])))
        return free[1:] if has_scores and len(free) > 1 else free
    gold = purpose.expected.headings
    answers = {*headings.PREDICTIONS, *(headings.OUTPUT_TEXTS if purpose.is_text else ())}
    golds = set(map(simplified, gold.values))
    # Beside no better heading, `text` may be the output itself.
    better = {*answers, "translation"} - golds
    is_text_an_input = not purpose.is_text or _having(sheet, free, better)
    inputs = {*map(simplified, gold.others), *headings.GROUPS}
    inputs.update(headings.TEXTS if is_text_an_input else headings.SOURCES)
    inputs.update(simplified(sheet.headings[at]) for at in free if _is_spare(sheet, at, purpose))
    for names in (inputs, set(map(simplified, gold.of_source))):
        free = _without(sheet, free, names - answers - golds)
    return free


def _is_spare(sheet: Sheet, at: int, purpose: Purpose) -> bool:
    """Whether a column is a model's confidence, or is empty and not called like an output."""
    heading = sheet.headings[at]
    cells = sheet.sample(at)
    if simplified(heading) in headings.SCORES and not purpose.is_numeric:
        return 2 * sum("." in cell and is_fraction(cell) for cell in cells) > len(cells)
    return not any(sheet.columns[at]) and not _NAMES_AN_OUTPUT.search(heading)


def _predictions(sheet: Sheet, free: list[int], purpose: Purpose) -> list[int]:
    """The columns whose headings say that they are the output, and that are not the gold's."""
    gold = purpose.expected.headings
    free = _without(sheet, free, [*map(simplified, gold.values), *headings.GOLD])
    names = set(headings.PREDICTIONS)
    if purpose.kind == "detection":
        names.update(headings.SCORES)
    elif purpose.is_text and len(free) == 1:
        names.update({*headings.OUTPUT_TEXTS, "translation"} - set(map(simplified, gold.others)))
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
    role = purpose.role
    by = "HEADING" if sheet.header else "NUMBER"
    naming = option(f"--column {role}={by}", f"{role} column")
    advice = [f"Name one with {naming}."]
    if role == "output":
        # First what a participant can do.
        advice = [f"Keep just one, or call it prediction. Or name it with {naming}."]
    elif purpose.is_text:
        advice.append("Name each, if there are several references.")
    elif purpose.kind == "multilabel":
        advice.append("Name each, if every label has a 0/1 column.")
    if purpose.kind == "classification" and _marked(sheet, columns):
        advice.append(f"If each 0/1 column is a label, use {option('--multilabel', 'kind')}.")
    if sheet.format == "JSON" and len(sheet.lines) == 1:
        advice.append('If its keys are ids, write an object for each: {"id": "…", "label": "…"}.')
    if purpose.is_text and not sheet.header:
        advice.append(f"If the separators are part of the text, use {AS_PLAIN}.")
    return InputError(
        f"As {sheet.format}, it has several columns that may hold the {role}:"
        f" {sheet.listed(columns)}. {' '.join(advice)}"
    )
