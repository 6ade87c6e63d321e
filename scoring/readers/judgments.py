"""Human judgments, and scores computed elsewhere, as one row for each rating."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError, about, quoted, refuse
from scoring.languages import same_language
from scoring.readers.files import File, single
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.sheets import (
    NUMBER,
    Sheet,
    read_sheet,
    simplified,
    whole_number,
    with_decimal_points,
)

FIELDS = {
    "system": ("system", "sys", "sysid", "systemid", "systemname", "model", "engine", "submission"),
    "segment": (
        *("globalsegid", "segment", "segmentid", "segid", "seg", "sid", "line", "linenumber"),
        *("sentenceid", "item", "itemid"),
    ),
    "score": (
        *("zscr", "score", "rating", "mqmavgscore", "humanscore", "judgment", "judgement"),
        *("outcome", "preference", "result", "zscore", "z", "value", "human"),
    ),
    "annotator": ("annotator", "annotatorid", "rater", "raterid", "workerid", "worker", "judge"),
    "criterion": ("criterion", "criteria", "aspect", "dimension"),
}
_FURTHER_FIELDS = {
    **{name: (name,) for name in ("severity", "category", "type", "rawscr", "n")},
    "source": ("inputsrc", "srclang"),
    "target": ("inputtrg", "tgtlang", "trglang"),
    "pair": ("lp", "langpair", "languagepair", "pair"),
}
_CRITERIA = ("adequacy", "fluency", "acceptability", "coherence", "relevance", "da", "esa", "mqm")
_KNOWN = {name for names in FIELDS.values() for name in names} | {"severity", *_CRITERIA}
_APPRAISE = "annotator system segment type source target score document flag spans start end"
_NO_SCORE = ("", "none", "na", "n/a", "nan", "null", "-")
_OUTCOMES = {"win": 100, "better": 100, "tie": 0, "same": 0, "equal": 0, "draw": 0}
_OUTCOMES |= dict.fromkeys(("loss", "lose", "worse"), -100)
_SEVERITIES = {"major": 5.0, "minor": 1.0, "neutral": 0.0, "noerror": 0.0}
# Ids that are no numbers are hashed to above this, where no line number is.
_NOT_A_LINE = 2**40


@dataclass(frozen=True)
class Choices:
    """What the file itself may leave open. `columns` gives a heading for any of `FIELDS`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    criterion: str = ""
    first_segment: int | None = None
    languages: tuple[str, str] = ("", "")


@dataclass(frozen=True, eq=False)
class Judgments:
    """`rows` has system, segment (from 0), annotator, criterion, raw, z and a count of ratings."""

    kind: str  # ratings, mqm, pairwise or system
    rows: pd.DataFrame
    read: int
    left_out: dict[str, int]
    headings: list[str]
    columns: dict[str, str]
    # The number that the file gives the first line; None if its ids cannot be line numbers.
    first_segment: int | None


def read_headings(file: File, limits: Limits = DEFAULT_LIMITS) -> list[str]:
    return _headings(read_sheet(single(file, limits), _KNOWN, limits, spaces=True))


def read_judgments(
    file: File, segments: int, choices: Choices | None = None, limits: Limits = DEFAULT_LIMITS
) -> Judgments:
    file = single(file, limits)
    with about(file.name):
        sheet = read_sheet(file, _KNOWN, limits, spaces=True)
        return _Reading(sheet, segments, choices or Choices()).judgments()


def _headings(sheet: Sheet) -> list[str]:
    given = sheet.header or [""] * len(sheet.columns)
    return [name or f"column {at}" for at, name in enumerate(given, 1)]


def _is_numeric(column: list[str]) -> bool:
    return all(NUMBER.fullmatch(cell) or cell.lower() in _NO_SCORE for cell in column[:100])


def _each(values: pd.Series, convert: Any) -> pd.Series:
    """Apply a function once to each distinct value."""
    return values.map({value: convert(value) for value in values.unique()})


class _Reading:
    def __init__(self, sheet: Sheet, segments: int, choices: Choices) -> None:
        self.sheet, self.segments, self.choices = sheet, segments, choices
        self.headings = _headings(sheet)
        self.left_out = Counter[str]()
        self.is_appraise = (
            len(sheet.columns) >= 9
            and _is_numeric(sheet.columns[6])
            and set(sheet.columns[3]) <= {"TGT", "BAD", "REF", "CHK"}
        )
        self.found = self.find_columns()
        self.rows = pd.DataFrame(
            {name: pd.Series(sheet.columns[at], dtype=object) for name, at in self.found.items()}
        ).set_index(pd.Index(sheet.lines))

    def find_columns(self) -> dict[str, int]:
        sheet, width = self.sheet, len(self.headings)
        if self.is_appraise:
            return dict(zip(_APPRAISE.split(), range(width), strict=False))
        named = {name: sheet.find(names) for name, names in (FIELDS | _FURTHER_FIELDS).items()}
        found = {name: at for name, at in named.items() if at is not None}
        if not sheet.header and width in (2, 3):
            found = {"system": 0, "score": width - 1} | ({"segment": 1} if width == 3 else {})
        for name, heading in self.choices.columns.items():
            if name not in FIELDS or heading not in self.headings:
                raise InputError(f"It has no column {quoted(heading)} to read as {quoted(name)}.")
            found = {other: at for other, at in found.items() if self.headings[at] != heading}
            found[name] = self.headings.index(heading)
        if "score" not in found and "severity" not in found and sheet.header:
            rest = [
                at
                for at, name in enumerate(sheet.header)
                if at not in found.values() and simplified(name) and _is_numeric(sheet.columns[at])
            ]
            criteria = [at for at in rest if simplified(sheet.header[at]) in _CRITERIA]
            if criteria or (len(rest) == 1 and simplified(sheet.header[rest[0]]) != "id"):
                found |= {f"score:{sheet.header[at]}": at for at in criteria or rest}
        if "segment" not in found and (at := sheet.find(["id"])) is not None:
            found["segment"] = at
        scored = "severity" in found or any(name.startswith("score") for name in found)
        if "system" not in found or not scored:
            wanted = "score" if "system" in found else "system"
            raise InputError(
                f"It is not clear which column holds the {wanted}. Call it {wanted}, or choose it"
                f" among {', '.join(map(quoted, self.headings[:20]))}."
            )
        return found

    def heading(self, name: str) -> str:
        return simplified(self.headings[self.found[name]]) if name in self.found else ""

    def leave_out(self, unwanted: pd.Series, reason: str) -> None:
        if count := int(unwanted.sum()):
            self.left_out[reason] += count
            self.rows = self.rows[~unwanted.to_numpy(bool)]

    def judgments(self) -> Judgments:
        self.keep_language_pair()
        self.refuse_blank("system")
        if "annotator" not in self.rows:
            self.rows["annotator"] = ""
        has_segments = "segment" in self.rows
        if has_segments:
            self.refuse_blank("segment")
        else:
            self.rows["segment"] = self.number_rows()
        kind, criterion = self.read_scores()
        self.leave_out(self.rows.raw.isna() & self.rows.z.isna(), "no score")
        if self.rows.empty:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.left_out.items())
            raise InputError(f"Every row is left out ({reasons}).")
        if "criterion" not in self.rows:
            self.rows["criterion"] = self.choices.criterion or criterion
        self.refuse_blank("criterion")
        if max(map(len, [*self.rows.criterion.unique(), *self.rows.system.unique()])) > 200:
            raise InputError(
                "A system or criterion has a name of over 200 characters. Check the columns."
            )
        first = self.number_segments()
        is_mean = self.heading("score") == "zscr" and "n" in self.rows
        self.rows["ratings"] = np.nan_to_num(self.numbers("n")) if is_mean else 1.0
        if not has_segments:
            sizes = self.rows.groupby(["criterion", "system"]).size()
            kind = "system" if sizes.max() == 1 else kind
            first = first if kind != "system" and self.rows_are_lines else None
        columns = ["system", "segment", "annotator", "criterion", "raw", "z", "ratings"]
        return Judgments(
            kind,
            self.rows[columns].reset_index(drop=True),
            len(self.sheet.lines),
            dict(self.left_out),
            self.headings,
            {name: self.headings[at] for name, at in self.found.items() if name in FIELDS},
            first,
        )

    def refuse_blank(self, name: str) -> None:
        lines = self.rows.index[self.rows[name] == ""]
        refuse((f"line {line} names no {name}" for line in lines), "Fill it in, or remove the row.")

    def number_rows(self) -> pd.Series:
        """With no segment column, a system's rows are its lines only if it has one for each."""
        groups = self.rows.groupby([name for name in ("criterion", "system") if name in self.rows])
        self.rows_are_lines = bool((groups.size() == self.segments).all())
        numbers = (groups.cumcount() + 1).astype(str)
        return numbers if self.rows_are_lines else self.rows.system + ":" + numbers

    def keep_language_pair(self) -> None:
        if "source" in self.rows and "target" in self.rows:
            pairs = self.rows.source + "-" + self.rows.target
        elif "pair" in self.rows and self.rows.pair.str.contains("-").all():
            pairs = self.rows.pair
        else:
            return
        found = list(pairs.unique())
        fitting = [
            pair
            for pair in found
            if all(map(same_language, pair.split("-", 1), self.choices.languages))
        ]
        if len(fitting) != 1:
            names = ", ".join(map(quoted, found[:20]))
            raise InputError(f"It has judgments for {names}. The languages must name one of these.")
        self.leave_out(pairs != fitting[0], "another language pair")

    def numbers(self, name: str) -> Array:
        codes, distinct = pd.factorize(self.rows[name])
        texts = pd.Series(with_decimal_points(list(distinct)), dtype=object)
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        bad = ~(np.abs(numbers) < 1e100) & ~texts.str.lower().isin(_NO_SCORE).to_numpy()
        refuse(
            (
                f"line {line} has the score {quoted(text)}"
                for line, text in self.rows[name][bad[codes]].items()
            ),
            "A score is a number, or one of win, tie and loss in every row.",
        )
        return np.asarray(numbers[codes])

    def read_scores(self) -> tuple[str, str]:
        """Sets raw and z. Returns the kind, and a name for the criterion."""
        self.rows["z"] = np.nan
        if self.is_appraise:
            self.read_appraise()
            return "ratings", "ESA" if "spans" in self.found and len(self.found) > 11 else "DA"
        if "severity" in self.rows and "score" not in self.rows:
            self.read_mqm()
            return "mqm", "MQM"
        if "score" not in self.rows:
            return "ratings", self.read_criteria()
        if self.heading("system") == "sysid" and "type" in self.rows:
            self.leave_out(~self.rows.type.isin(["SYSTEM", "REPEAT"]), "quality control")
            scores = self.numbers("score")
            # WMT publishes this layout twice: with scores of 0 to 100, and standardized.
            self.rows["raw"], self.rows["z"] = (
                (np.nan, scores) if (scores < 0).any() else (scores, np.nan)
            )
            return "ratings", "DA"
        if self.heading("score") in ("zscr", "zscore", "z"):
            self.rows["z"] = self.numbers("score")
            self.rows["raw"] = self.numbers("rawscr") if "rawscr" in self.rows else np.nan
            return "ratings", "DA"
        return self.read_plain_scores()

    def read_plain_scores(self) -> tuple[str, str]:
        answers = {text.lower() for text in self.rows.score.unique()} - set(_NO_SCORE)
        if answers and answers <= set(_OUTCOMES):
            self.rows["raw"] = _each(
                self.rows.score, lambda text: _OUTCOMES.get(text.lower(), np.nan)
            )
            return "pairwise", "Pairwise"
        self.rows["raw"] = self.numbers("score")
        is_verdict = self.heading("score") in ("judgment", "judgement", "outcome", "preference")
        if is_verdict and set(self.rows.raw.dropna()) <= {-1, 0, 1} and self.rows.raw.min() < 0:
            self.rows["raw"] *= 100
            return "pairwise", "Pairwise"
        return "ratings", "MQM" if self.heading("score") == "mqmavgscore" else "Human"

    def read_criteria(self) -> str:
        """A column for each criterion, as in adequacy and fluency."""
        names = [name for name in self.found if name.startswith("score:")]
        tables = [self.rows.assign(raw=self.numbers(name)) for name in names]
        if len(names) > 1:
            tables = [
                table.assign(criterion=name.removeprefix("score:"))
                for table, name in zip(tables, names, strict=True)
            ]
        self.rows = pd.concat(tables)
        return names[0].removeprefix("score:")

    def read_appraise(self) -> None:
        def documents(pattern: str) -> pd.Series:
            return self.rows.document.str.contains(pattern)

        self.leave_out(
            documents("tutorial") & self.rows.system.str.contains("tutorial"), "tutorial"
        )
        self.leave_out(self.rows.type != "TGT", "quality control")
        self.leave_out(documents("#incomplete|#dup"), "filler document")
        self.leave_out(self.rows.document == "canary", "canary")
        self.leave_out(self.rows.flag.str.lower() == "true", "score of a whole document")
        self.rows["raw"] = self.numbers("score")
        # The last column is the time at which the rating was given.
        last = self.rows[list(self.found)[-1]]
        self.rows = self.rows.iloc[
            np.argsort(pd.to_numeric(last, errors="coerce").to_numpy(), kind="stable")
        ]
        again = self.rows.duplicated(["annotator", "system", "segment", "document"], keep="last")
        self.leave_out(again, "rated again later by the same annotator")
        if self.rows.groupby("segment").document.nunique().max() > 1:
            self.rows["segment"] = self.rows.document + ":" + self.rows.segment

    def read_mqm(self) -> None:
        self.rows["severity"] = _each(self.rows.severity, simplified)
        self.leave_out(self.rows.severity == "hotwtest", "quality control")
        weights = self.rows.severity.map(_SEVERITIES).astype(float)
        if "category" in self.rows:
            category = _each(self.rows.category, simplified)
            is_punctuation = category.isin(["fluencypunctuation", "punctuation"])
            weights[is_punctuation & (self.rows.severity == "minor")] = 0.1
            weights[category.str.contains("nontranslation")] = 25
            weights[category == "noerror"] = 0
        refuse(
            (
                f"line {line} has the severity {quoted(text)}"
                for line, text in self.rows.severity[weights.isna()].items()
            ),
            "Use major, minor, neutral or no-error.",
        )
        keys = [
            name for name in ("system", "segment", "annotator", "criterion") if name in self.rows
        ]
        marks = self.rows.assign(raw=0 - weights)
        self.rows = marks.groupby(keys, as_index=False, sort=False).raw.sum().assign(z=np.nan)

    def number_segments(self) -> int | None:
        codes, ids = pd.factorize(self.rows.segment)
        texts = list(map(whole_number, ids))
        are_numbers = np.array([text.isdecimal() and len(text) < 12 for text in texts])
        first: int | None = None
        if are_numbers.mean() > 0.5:
            strays = self.rows.segment[~are_numbers[codes]]
            refuse(
                (f"line {line} has the segment {quoted(text)}" for line, text in strays.items()),
                "The other rows have whole numbers there.",
            )
            numbers = np.array(list(map(int, texts)))
            first = self.choices.first_segment
            if first is None:
                from_zero = self.is_appraise and numbers.max() < self.segments
                first = 0 if from_zero or numbers.min() == 0 else 1
            elif numbers.min() < first:
                raise InputError("It has a segment 0, so its numbers cannot start at 1.")
            numbers -= first
            first = first if numbers.max() < self.segments else None
        else:
            hashed = pd.util.hash_array(np.array(texts, object)) >> np.uint64(2)
            numbers = hashed.astype(np.int64) | _NOT_A_LINE
        self.rows["segment"] = numbers[codes]
        return first
