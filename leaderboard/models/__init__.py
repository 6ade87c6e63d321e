"""Fields and constraints. Nothing happens in `save()` or in signals."""

from leaderboard.models.campaigns import Campaign, Page, Phase, Question
from leaderboard.models.judgments import Column, JudgmentFile
from leaderboard.models.records import AuditEntry, CacheEntry, Mail, Snapshot, Token
from leaderboard.models.runs import Run, Score, Statistics
from leaderboard.models.submissions import Submission
from leaderboard.models.tasks import Task, TaskVersion
from leaderboard.models.teams import Acceptance, Allowance, Invitation, Member, Team

__all__ = [
    "Acceptance",
    "Allowance",
    "AuditEntry",
    "CacheEntry",
    "Campaign",
    "Column",
    "Invitation",
    "JudgmentFile",
    "Mail",
    "Member",
    "Page",
    "Phase",
    "Question",
    "Run",
    "Score",
    "Snapshot",
    "Statistics",
    "Submission",
    "Task",
    "TaskVersion",
    "Team",
    "Token",
]
