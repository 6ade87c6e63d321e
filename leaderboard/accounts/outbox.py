"""Mail on a site without a mail server: it is printed, and kept for the administrator."""

from collections.abc import Sequence

from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend

from leaderboard.models import Mail


class OutboxBackend(BaseEmailBackend):
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        """Store and print each mail, as plain text: Django's console backend breaks long links."""
        for message in email_messages:
            mail = Mail.objects.create(
                to=", ".join(message.to), subject=str(message.subject), body=str(message.body)
            )
            print(f"To: {mail.to}\nSubject: {mail.subject}\n\n{mail.body}\n{'-' * 79}", flush=True)
        return len(email_messages)
