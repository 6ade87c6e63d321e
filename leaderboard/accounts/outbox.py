"""Mail on a site without a mail server: it is printed, and kept for the administrator."""

from collections.abc import Sequence

from django.core.mail import EmailMessage
from django.core.mail.backends import console

from leaderboard.models import Mail


class OutboxBackend(console.EmailBackend):
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        Mail.objects.bulk_create(
            Mail(to=", ".join(message.to), subject=str(message.subject), body=str(message.body))
            for message in email_messages
        )
        return super().send_messages(email_messages)
