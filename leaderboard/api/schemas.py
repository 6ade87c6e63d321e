"""The shapes that the API documents."""

from datetime import datetime
from typing import Literal

from ninja import Field, Schema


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


class Judged(Schema):
    criterion: str = Field("", description="Default: the first.")
    without: list[str] = Field([], description="System types or submission ids to leave out.")
    segments: str = Field("", description="judged, for metrics on the judged segments only.")


class ChosenTable(Chosen, Judged):
    format: Literal["json", "csv", "tex"] = "json"


class ChosenCampaignTable(Schema):
    method: str = Field("", description="arithmetic, geometric, harmonic or rank.")
    track: str = Field("", description="constrained or unconstrained.")
    statistic: str = Field(
        "", description="pearson, spearman, kendall, pairwise_accuracy or soft_pairwise_accuracy."
    )
    format: Literal["json", "csv", "tex"] = "json"


class Description(Schema):
    name: str = Field("", description="The system's name. Default: the file's.")
    description: str = ""
    system_type: str = Field(
        "", description="rule-based, statistical, neural, llm, online or other."
    )


class Details(Description):
    constrained: bool = False
    primary: bool = False


class Redescription(Schema):
    name: str | None = None
    description: str | None = None
    system_type: str | None = None
    answers: dict[str, str] = {}


class Score(Schema):
    value: float | None
    ci: tuple[float, float] | None
    signature: str


class Standing(Score):
    rank: tuple[int, int] | None = Field(description="Null for a system without a score.")
    cluster: int | None
    reason: str | None = None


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
    ranked_by: str
    subset: str
    phase: str
    track: str
    entries: str
    version: int
    significance: dict[str, object]


class Submission(Schema):
    id: str
    url: str
    task: str
    phase: str
    name: str
    team: str
    received: datetime
    status: Literal["queued", "scoring", "scored", "failed"]
    message: str
    warnings: list[str]
    reading: dict[str, str] = Field(description="How the file was read, once it is scored.")
    primary: bool
    constrained: bool
    system_type: str
    description: str
    answers: dict[str, str]
    withdrawn: bool
    disqualified: str
    scores: dict[str, Score]


class Submissions(Schema):
    submissions: list[Submission]
    count: int


class Check(Schema):
    valid: bool
    segments: int
    reading: dict[str, str] = Field(description="How the file was read.")
    warnings: list[str]
