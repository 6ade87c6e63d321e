"""Small metrics that need no reference, and test sets that lack some."""

import json
from itertools import groupby

import pytest

import scoring
from scoring.metrics import registry


class LengthFit(scoring.MeanMetric):
    """The shorter of a line and its source, in percent of the longer."""

    name = "length-fit"
    needs_source = True
    needs_reference = False

    def score_segments(self, prepared, output):
        return list(map(length_fit, output.lines, prepared.source, strict=True))


class ReferenceCount(scoring.MeanMetric):
    """How many references a segment has."""

    name = "reference-count"
    needs_reference = False

    def score_segments(self, prepared, output):
        return [len(prepared.of_segment(at)) for at in range(prepared.segments)]


def length_fit(line, source):
    return 100 * min(len(line), len(source)) / max(len(line), len(source), 1)


def as_jsonl(source, references, documents, pair=("de", "en")):
    """WMT25's lines. `documents` has a domain and an id for each segment."""
    rows = []
    for (domain, name), group in groupby(range(len(source)), lambda at: tuple(documents[at])):
        places = list(group)
        refs = {
            f"ref{letter}": {"ref": "\n\n".join(lines[at] for at in places)}
            for letter, lines in zip("AB", references, strict=False)
            if lines[places[0]] is not None
        }
        row = {"doc_id": name, "domain": domain, "src_lang": pair[0], "tgt_lang": pair[1]}
        row |= {"src_text": "\n\n".join(source[at] for at in places), "refs": refs}
        rows.append(json.dumps(row))
    return rows


@pytest.fixture
def reference_free(monkeypatch):
    for metric in (LengthFit, ReferenceCount):
        monkeypatch.setitem(registry._BUILT_IN, metric.name, (metric, {}))
    registry.registry.cache_clear()
    yield
    registry.registry.cache_clear()
