"""The API's parameters for a table."""

from typing import Literal

from ninja import Field, Schema

from leaderboard.judgments.schemas import Judged
from leaderboard.results.schemas import Chosen


class ChosenTable(Chosen, Judged):
    format: Literal["json", "csv", "tex"] = "json"


class ChosenCampaignTable(Schema):
    method: str = Field("", description="arithmetic, geometric, harmonic or rank.")
    track: str = Field("", description="constrained or unconstrained.")
    statistic: str = Field(
        "", description="pearson, spearman, kendall, pairwise_accuracy or soft_pairwise_accuracy."
    )
    format: Literal["json", "csv", "tex"] = "json"
