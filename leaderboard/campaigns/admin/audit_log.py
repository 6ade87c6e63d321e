"""Lists to read: the queue, the audit log and the outbox."""

from leaderboard.campaigns.scoped_admin import OwnChoices, ReadOnlyAdmin


class AuditAdmin(ReadOnlyAdmin):
    list_display = fields = ("at", "who", "action", "subject", "changes")
    list_filter = (("campaign", OwnChoices),)
    search_fields = ("who", "action", "subject", "changes")
