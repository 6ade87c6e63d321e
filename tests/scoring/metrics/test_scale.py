import json
from dataclasses import asdict
from math import inf

import pytest

from scoring.metrics.description import Description
from scoring.metrics.scale import Scale, as_scale


def described(scale):
    return Description(
        title="Score",
        signature="",
        higher_is_better=True,
        scale=scale,
        undefined_reason="",
    )


@pytest.mark.parametrize(
    ("text", "decimals", "ends", "points_of_a_half"),
    [
        ("0–100", 2, (0, 100), 0.5),
        ("0–100+", 2, (0, inf), 0.5),
        ("0–1", 4, (0, 1), 50),
        ("−1–1", 4, (-1, 1), 50),
        ("raw", 4, (-inf, inf), None),
        ("human", 4, (-inf, inf), None),
        ("human points", 2, (-inf, inf), None),
        ("1–5 stars", 4, (-inf, inf), None),
        ("0–1000", 2, (-inf, inf), None),
    ],
)
def test_a_plain_string_is_a_scale(text, decimals, ends, points_of_a_half):
    description = described(text)
    assert description.scale == text
    assert description.decimals == decimals
    assert as_scale(text).ends == ends
    assert (description.points(0.5) if description.is_bounded else None) == points_of_a_half


@pytest.mark.parametrize("scale", Scale)
def test_a_description_survives_json(scale):
    stored = json.loads(json.dumps(asdict(described(scale))))
    assert stored["scale"] == scale.value
    assert Description(**stored) == described(scale)
    assert as_scale(stored["scale"]) is scale
