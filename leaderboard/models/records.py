"""What the site keeps on record: its audit log, frozen results, tokens, mail and files."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.campaigns import Campaign


class AuditEntry(models.Model):
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="audit")
    at = models.DateTimeField(default=timezone.now)
    # A name rather than a link, so that it outlasts the account.
    who = models.CharField(max_length=150)
    action = models.CharField(max_length=100)
    subject = models.TextField()
    changes = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.who} {self.action} {self.subject}"


class Snapshot(models.Model):
    """The public tables at one moment, at an address that never changes."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["-number"]
        verbose_name = verbose_name_plural = "frozen results"
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="one_snapshot")]

    def __str__(self) -> str:
        return f"Frozen results {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.campaign.slug, self.number])


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="To tell your tokens apart, as in laptop.")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Mail(models.Model):
    """What would have been sent, had there been a mail server."""

    at = models.DateTimeField(default=timezone.now)
    to = models.TextField()
    subject = models.TextField()
    body = models.TextField()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "outbox"

    def __str__(self) -> str:
        return self.subject


class StoredFile(models.Model):
    """A file that this site put in its storage. It removes no other."""

    digest = models.CharField(max_length=64, primary_key=True)
    # When it was first seen that no row names it.
    unused_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.digest


class CacheEntry(models.Model):
    """The table of Django's database cache, declared so that `migrate` alone sets up a site."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.cache_key
