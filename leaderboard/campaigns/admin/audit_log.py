"""The audit log in the admin, to read and search."""

from leaderboard.campaigns.scoped_admin import OwnChoices, ReadOnlyAdmin


class AuditAdmin(ReadOnlyAdmin):
    list_display = fields = ("at", "who", "action", "subject", "changes")
    list_filter = (("campaign", OwnChoices),)
    search_fields = ("who", "action", "subject", "changes")
