"""The ticks by which an organizer adds the site's neural metrics to a task."""

from collections.abc import Collection

from django import forms

from leaderboard.tasks.offers import name_of_offer, offers


class ModelsField(forms.MultipleChoiceField):
    def __init__(self) -> None:
        super().__init__(
            label="Neural metrics",
            choices=lambda: [(name, offer.label) for name, offer in offers().items()],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="They follow the other scores. Most read the source. To rank by one, write"
            " its name under Board, as in comet or llm-judge.",
        )


def ticks_for(specs: list[str]) -> list[str]:
    """The offers that these metrics use."""
    used = set(map(name_of_offer, specs))
    return [name for name in offers() if name in used]


def with_ticks(specs: list[str], before: Collection[str], after: Collection[str]) -> list[str]:
    """The typed metrics, with those that were just ticked and without those just unticked."""
    unticked = set(before) - set(after)
    kept = [spec for spec in specs if name_of_offer(spec) not in unticked]
    known = {*before, *ticks_for(kept)}
    return kept + [offers()[name].spec for name in after if name not in known]
