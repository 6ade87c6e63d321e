"""The API's parameters for correlations, and the shapes in which scores are posted."""

from typing import Annotated

from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, ValidationError

from scoring.errors import InputError, quoted

Scores = Annotated[list[Annotated[float, Field(allow_inf_nan=False)] | None], Field(fail_fast=True)]


class Judged(Schema):
    criterion: str = Field("", description="Default: the first.")
    without: list[str] = Field([], description="System types or submission ids to leave out.")
    segments: str = Field("", description="judged, for metrics on the judged segments only.")


class ListedOutput(Schema):
    id: str = Field(description="Its submission's.")
    name: str
    team: str
    task: str
    kind: str = Field(description="The task's, such as translation.")


class Outputs(Schema):
    outputs: list[ListedOutput]


class Segment(Schema):
    line: int
    document: str | None
    source: str | None
    references: dict[str, str] = Field(description="By name, those that this segment has.")
    output: str


class Segments(ListedOutput):
    source_language: str
    target_language: str
    texts: str = Field(description="Stands for these texts. Send it back with their scores.")
    segments: list[Segment]


class Exact(BaseModel):
    """Takes no unknown key, and converts nothing: "0.5" and true are not scores."""

    model_config = ConfigDict(strict=True, extra="forbid")


class Method(Exact):
    """What all the scores of a posted metric share."""

    metric: str = Field(description="The column's name.", examples=["COMET-22"])
    higher_is_better: bool
    signature: str = Field("", max_length=300, description="How they were made. It is public.")


class Post(Method):
    texts: str = Field(description="As it came with the segments.")
    scores: Scores = Field(
        description="One for each segment. Null leaves one out, which must be so for all outputs."
    )


class Receipt(Schema):
    metric: str
    segments: int = Field(description="How many have a score.")
    mean: float
    changed: bool = Field(description="False if the same scores were there already.")


def parse[Shape: Exact](shape: type[Shape], data: bytes) -> Shape:
    """Read JSON of that shape, or refuse it with its first fault."""
    try:
        return shape.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in fault["loc"])
        where = f"{quoted(place[1:])}: " if place else ""
        raise InputError(f"{where}{fault['msg']}.") from None
