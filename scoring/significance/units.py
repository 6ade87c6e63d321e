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
    def are_few_documents(self) -> bool:
        """Whether the jackknife takes the bootstrap's place."""
        return self.name == "document" and self.count < ENOUGH_UNITS

    @property
    def are_testable(self) -> bool:
        return self.count >= (FEWEST_TESTABLE if self.are_few_documents else 1)

    @property
    def are_worth_few(self) -> bool:
        """Whether the bootstrap needs Student's t: segments are few, or some documents long."""
        return not self.are_few_documents and 1 < self.worth < ENOUGH_UNITS
