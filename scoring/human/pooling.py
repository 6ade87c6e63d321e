"""From single judgments to a score for each system and segment."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from scoring.arrays import Array, optional
from scoring.errors import InputError, quoted
from scoring.human.scores import HumanScores
from scoring.readers.judgments import Judgments

MOST_SYSTEMS = 1000
MOST_CRITERIA = 20
MOST_CELLS = 30_000_000


def human_scores(
    files: Sequence[tuple[Judgments, Mapping[str, str]]], standardize: bool = False
) -> list[HumanScores]:
    """Pool files, each with its renaming of systems. A row that two files share counts once."""
    tables = []
    for judgments, names in files:
        rows = judgments.rows
        renamed = rows.system.map({name: names.get(name, name) for name in rows.system.unique()})
        rows = rows.assign(system=renamed)
        if len(files) > 1:
            rows["copy"] = rows.groupby(list(rows.columns), dropna=False).cumcount()
        tables.append(
            rows.assign(kind=judgments.kind, on_lines=judgments.first_segment is not None)
        )
    pooled = pd.concat(tables, ignore_index=True)
    if len(files) > 1:
        pooled = pooled.drop_duplicates()
    if pooled.criterion.nunique() > MOST_CRITERIA:
        raise InputError(f"There are more than the limit of {MOST_CRITERIA} criteria.")
    return [
        _criterion(str(name), rows, standardize)
        for name, rows in pooled.groupby("criterion", sort=False)
    ]


def _criterion(name: str, rows: pd.DataFrame, standardize: bool) -> HumanScores:
    kind = rows.kind.iloc[0]
    has_z = rows.z.notna()
    if rows.kind.nunique() > 1 or has_z.nunique() > 1:
        raise InputError(
            f"The criterion {quoted(name)} would mix judgments of different kinds or scales. Give"
            " the new ones a criterion of their own, or replace the old."
        )
    system, systems = pd.factorize(rows.system)
    item, items = pd.factorize(rows.segment if kind != "system" else rows.segment * 0, sort=True)
    if len(systems) > MOST_SYSTEMS or len(systems) * len(items) > MOST_CELLS:
        raise InputError(
            f"There are more than the limit of {MOST_SYSTEMS:,} systems, or of {MOST_CELLS:,}"
            " systems × segments. Check which columns hold them."
        )
    cells = system * len(items) + item
    shape = (len(systems), len(items))
    raw, z = rows.raw.to_numpy(float), rows.z.to_numpy(float)
    if not has_z.any() and kind == "ratings" and (rows.annotator != "").all():
        z = _z_scores(rows)
    standardized = bool(has_z.all() or (standardize and not np.isnan(z).any()))
    scores = z if standardized else raw
    counts = np.bincount(cells, minlength=shape[0] * shape[1])

    def by_segment(values: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return np.asarray(np.bincount(cells, values, len(counts)) / counts).reshape(shape)

    def by_system(values: Array) -> Array:
        if kind == "pairwise":
            return np.asarray(np.bincount(system, values) / np.bincount(system))
        judged = counts.reshape(shape) > 0
        return np.asarray(by_segment(values).mean(axis=1, where=judged))

    # To 15 digits, as WMT has them: the order of a sum must not decide whether two means tie.
    matrix = by_segment(scores)
    averaged = counts.reshape(shape) > 1
    matrix[averaged] = [float(f"{mean:.15g}") for mean in matrix[averaged].tolist()]
    return HumanScores(
        criterion=name,
        kind=kind,
        systems=list(systems),
        items=items.to_numpy(),
        matrix=matrix,
        values=by_system(scores),
        raw=by_system(raw),
        z=by_system(z),
        judgments=np.bincount(system, rows.ratings).astype(int),
        on_lines=bool(rows.on_lines.all()),
        standardized=standardized,
        agreement=krippendorff_alpha(cells, scores),
        judged_twice=int((counts > 1).sum()),
    )


def _z_scores(rows: pd.DataFrame) -> Array:
    """Ratings standardized by annotator. One who always gives the same score gets zeros."""
    groups = rows.groupby("annotator").raw
    spread = groups.transform("std")
    return np.asarray(((rows.raw - groups.transform("mean")) / spread.where(spread > 0)).fillna(0))


def krippendorff_alpha(units: Array, values: Array) -> float | None:
    """Interval α, over the units that have two values or more (Krippendorff 2011)."""
    pairable = np.bincount(units)[units] > 1
    values, units = values[pairable], pd.factorize(units[pairable])[0]
    if not len(values) or not values.var():
        return None
    sizes = np.bincount(units)
    squares = np.bincount(units, (values - (np.bincount(units, values) / sizes)[units]) ** 2)
    return optional(1 - (squares * sizes / (sizes - 1)).sum() / len(values) / values.var(ddof=1))
