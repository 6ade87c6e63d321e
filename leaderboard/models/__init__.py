"""Fields and constraints. Nothing happens in `save()` or in signals."""

from leaderboard.models.campaigns import Campaign, Page, Phase, Question
from leaderboard.models.judgments import ImportedScores, JudgmentFile, PostedScores
from leaderboard.models.queues import Job, Queue
from leaderboard.models.records import AuditEntry, CacheEntry, Mail, Snapshot, StoredFile, Token
from leaderboard.models.results import (
    Measurement,
    Output,
    Result,
    SegmentStatistics,
    SubsetScore,
    TestedPairs,
)
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion
from leaderboard.models.teams import Acceptance, Extension, Invitation, Member, Team
from leaderboard.models.verdicts import CachedVerdict, PinnedModel

__all__ = [
    "Acceptance",
    "AuditEntry",
    "CacheEntry",
    "CachedVerdict",
    "Campaign",
    "Extension",
    "ImportedScores",
    "Invitation",
    "Job",
    "JudgmentFile",
    "Mail",
    "Measurement",
    "Member",
    "Output",
    "Page",
    "Phase",
    "PinnedModel",
    "PostedScores",
    "Question",
    "Queue",
    "Result",
    "SegmentStatistics",
    "Snapshot",
    "StoredFile",
    "Submission",
    "SubsetScore",
    "Task",
    "TaskVersion",
    "Team",
    "TestedPairs",
    "Token",
]
