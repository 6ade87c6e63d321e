"""The API's parameters for correlations."""

from ninja import Field, Schema


class Judged(Schema):
    criterion: str = Field("", description="Default: the first.")
    without: list[str] = Field([], description="System types or submission ids to leave out.")
    segments: str = Field("", description="judged, for metrics on the judged segments only.")
