"""Teams, with their members, invitations and extensions."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.campaigns import Campaign, Phase
from leaderboard.models.fields import random_key, random_secret


class Team(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=100)
    affiliation = models.CharField(max_length=200, blank=True)
    approved = models.BooleanField(default=True)
    # Stands for the name while the campaign is anonymous.
    alias = models.CharField(max_length=10, default=random_key, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]
        # Databases disagree on letter case, so `services.teams` checks that of a new name.
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="team_exact_name")]

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    # The team's, repeated so that the database can keep a person to one team.
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="one_team_each")]

    def __str__(self) -> str:
        return str(self.user)


class Invitation(models.Model):
    """An invitation to a campaign or one of its teams. Whoever follows the link first has it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="invitations")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="invitations")
    # Empty for one to an account, whose address the inviter may not learn.
    email = models.EmailField()
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, editable=False, related_name="+"
    )
    secret = models.CharField(max_length=40, unique=True, default=random_secret, editable=False)
    accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, editable=False, related_name="+"
    )

    def __str__(self) -> str:
        return self.email or str(self.account)

    @property
    def link(self) -> str:
        return f"{settings.SITE_URL}{reverse('invitation', args=[self.secret])}"


class Extension(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="extensions")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="extensions")
    until = models.DateTimeField(null=True, blank=True, help_text="The team's own deadline.")
    extra_quota = models.PositiveIntegerField(
        default=0, help_text="Added to the daily and the total quota of each task."
    )

    class Meta:
        verbose_name = "extension"
        constraints = [models.UniqueConstraint(fields=["team", "phase"], name="one_extension")]

    def __str__(self) -> str:
        return f"{self.team} in {self.phase}"


class Acceptance(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="acceptances")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    terms_digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.user} accepted the terms"
