"""Small metrics that need no reference."""

import pytest

import scoring
from scoring.metrics import registry


class LengthFit(scoring.MeanMetric):
    """The shorter of a line and its source, in percent of the longer."""

    name = "length-fit"
    needs_source = True
    needs_reference = False

    def score_segments(self, prepared, output):
        return list(map(length_fit, output.lines, prepared.source))


class ReferenceCount(scoring.MeanMetric):
    """How many references a segment has."""

    name = "reference-count"
    needs_reference = False

    def score_segments(self, prepared, output):
        return [len(prepared.of_segment(at)) for at in range(prepared.segments)]


def length_fit(line, source):
    return 100 * min(len(line), len(source)) / max(len(line), len(source), 1)


@pytest.fixture
def reference_free(monkeypatch):
    for metric in (LengthFit, ReferenceCount):
        monkeypatch.setitem(registry._BUILT_IN, metric.name, (metric, {}))
    registry.registry.cache_clear()
    yield
    registry.registry.cache_clear()
