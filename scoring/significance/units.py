"""The independent units behind a test, and what their number allows."""

from dataclasses import dataclass

# With fewer units than this, resampling them understates their variance.
ENOUGH_UNITS = 50
FEWEST_TESTABLE = 5


@dataclass(frozen=True)
class Units:
    # As in segment, document or fold.
    name: str
    count: int
    # How many equal units they are worth (Kish 1965); fewer, if some are much longer.
    worth: float

    def __str__(self) -> str:
        return f"{self.count:,} {self.name}{'' if self.count == 1 else 's'}"

    @property
    def are_few(self) -> bool:
        """Whether the jackknife takes the bootstrap's place."""
        return self.count < ENOUGH_UNITS

    @property
    def are_testable(self) -> bool:
        return self.count >= FEWEST_TESTABLE

    @property
    def are_uneven(self) -> bool:
        """Whether there are enough of them, but a few long ones outweigh the rest."""
        return not self.are_few and 1 < self.worth < ENOUGH_UNITS
