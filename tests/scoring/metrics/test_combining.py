import pytest

from scoring import InputError
from scoring.metrics.combining import require_short_runs


# Accents; and two that are marks only once they are decomposed.
@pytest.mark.parametrize("marks", ["\u0315\u0301", "\u0f73\uff9e"])
def test_a_run_is_found_wherever_it_starts(marks):
    for start in range(120):
        require_short_runs(["a" * start + (marks * 50 + "a") * 3])
        with pytest.raises(InputError, match="An item has more than the limit of 100"):
            require_short_runs(["a", "a" * start + marks * 50 + marks[0]])
