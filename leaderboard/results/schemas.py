"""The API's parameters for a board, and the shape of its answer."""

from ninja import Field, Schema

from leaderboard.submissions.schemas import Score


class Chosen(Schema):
    metric: str = Field("", description="The metric to rank by. Default: the task's primary one.")
    subset: str = Field(
        "", description="A key from the task's subsets, as domain=news or reference=A."
    )
    phase: str = Field(
        "", description="A phase's slug. Default: the evaluation, once it has begun."
    )
    track: str = Field("", description="constrained or unconstrained.")
    entries: str = Field("", description="all, for contrastive submissions too.")


class Standing(Score):
    rank: tuple[int, int] | None = Field(description="Null for a system without a score.")
    cluster: int | None
    referenced_segments: int | None = Field(
        None, description="How many segments it stands on, if the others have no reference."
    )


class System(Schema):
    id: str
    name: str
    team: str
    primary: bool
    constrained: bool
    baseline: bool
    system_type: str
    scores: dict[str, Standing]


class Leaderboard(Schema):
    systems: list[System]
    ranked_by: str = Field(description="Empty if the task only collects outputs.")
    subset: str
    phase: str
    track: str
    entries: str
    version: int
    significance: dict[str, object]
