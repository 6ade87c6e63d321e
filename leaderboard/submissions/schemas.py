"""The shapes that the API documents."""

from datetime import datetime
from typing import Literal

from ninja import Field, Schema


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
    status: Literal["waiting", "done", "failed"] = Field(
        description="A slow metric may be waiting while the others are done."
    )
    reason: str | None = Field(None, description="Why there is no value.")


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
