"""Fields and constraints. Nothing happens in `save()` or in signals."""

from leaderboard.models.campaigns import Campaign, Page, Phase, Question
from leaderboard.models.jobs import Job, Score, Statistics
from leaderboard.models.judgments import ImportedScores, JudgmentFile
from leaderboard.models.records import AuditEntry, CacheEntry, Mail, Snapshot, Token
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion
from leaderboard.models.teams import Acceptance, Extension, Invitation, Member, Team

__all__ = [
    "Acceptance",
    "AuditEntry",
    "CacheEntry",
    "Campaign",
    "Extension",
    "ImportedScores",
    "Invitation",
    "Job",
    "JudgmentFile",
    "Mail",
    "Member",
    "Page",
    "Phase",
    "Question",
    "Score",
    "Snapshot",
    "Statistics",
    "Submission",
    "Task",
    "TaskVersion",
    "Team",
    "Token",
]
