"""Teams, invitations and terms."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from leaderboard.errors import RefusedError
from leaderboard.models import Acceptance, Campaign, Invitation, Member, Team
from leaderboard.policy import Access, Viewer
from leaderboard.services import mail
from leaderboard.services.changes import changing, record

_ONE_TEAM = "You are already in a team of this campaign."


def create_team(access: Access, name: str, affiliation: str) -> Team:
    campaign = access.campaign
    with changing(campaign.pk):
        if not access.user or campaign.members.filter(user=access.user).exists():
            raise RefusedError(_ONE_TEAM)
        try:
            with transaction.atomic():
                approved = not campaign.approve_teams
                team = campaign.teams.create(name=name, affiliation=affiliation, approved=approved)
        except IntegrityError:
            raise RefusedError(
                "That name is taken. To join that team, ask it for an invitation."
            ) from None
        Member.objects.create(team=team, campaign=campaign, user=access.user)
        record(campaign.pk, access.user, "created the team", team)
    return team


def invite(campaign: Campaign, team: Team | None, email: str, who: object) -> Invitation:
    with changing(campaign.pk):
        invitation, _ = campaign.invitations.get_or_create(team=team, email=email, accepted_by=None)
        send_invitation(invitation)
        record(campaign.pk, who, "invited", email, f"to the team {team}" if team else "")
    return invitation


def send_invitation(invitation: Invitation) -> None:
    what = f"the team {invitation.team} in " if invitation.team else ""
    body = (
        f"You are invited to {what}{invitation.campaign}. The link works once:\n\n{invitation.link}"
    )
    mail.send_later(invitation.campaign, [invitation.email], "An invitation", body)


def revoke(access: Access, invitation_id: int) -> None:
    if access.team:
        access.team.invitations.filter(pk=invitation_id, accepted_by=None).delete()


def accept_invitation(viewer: Viewer, invitation: Invitation) -> None:
    campaign = invitation.campaign
    with changing(campaign.pk):
        if not viewer.user or (
            invitation.team and campaign.members.filter(user=viewer.user).exists()
        ):
            raise RefusedError(_ONE_TEAM)
        if not campaign.invitations.filter(pk=invitation.pk, accepted_by=None).update(
            accepted_by=viewer.user
        ):
            raise RefusedError("This invitation has been used.")
        if invitation.team:
            Member.objects.create(team=invitation.team, campaign=campaign, user=viewer.user)
        record(campaign.pk, viewer.user, "joined", invitation.team or campaign)


def leave(access: Access) -> None:
    team = access.team
    with changing(access.campaign.pk):
        # Else a new team would be a new quota.
        if not team or team.submissions.exists():
            raise RefusedError(
                "Once a team has submitted, only an organizer can change its members."
            )
        team.members.filter(user=access.user).delete()
        record(access.campaign.pk, access.user, "left the team", team)
        if not team.members.exists():
            team.delete()


def set_members(team: Team, users: Sequence[User]) -> None:
    team.members.exclude(user__in=users).delete()
    for user in users:
        Member.objects.update_or_create(campaign=team.campaign, user=user, defaults={"team": team})


def approve(team: Team, who: object) -> None:
    with changing(team.campaign_id):
        if Team.objects.filter(pk=team.pk, approved=False).update(approved=True):
            record(team.campaign_id, who, "approved the team", team)
            mail.tell_team(team, "Your team is approved", f"{team} can now submit.")


def accept_terms(access: Access, terms_digest: str) -> None:
    if not access.user or terms_digest != access.terms_digest:
        raise RefusedError("The terms have just changed. Read them again.")
    Acceptance.objects.create(campaign=access.campaign, user=access.user, terms_digest=terms_digest)
    record(access.campaign.pk, access.user, "accepted the terms of", access.campaign)
